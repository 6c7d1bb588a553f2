"""The flock of flock.rs, in numba. Prints the best time for one bird's step, in ns."""

import sys
import time

import numba
import numpy as np

DT = np.float32(1 / 60)


@numba.njit(fastmath=True)
def step(position: np.ndarray, velocity: np.ndarray, side: np.float32) -> None:
    count, cells = len(position), int(side)
    keys, starts = np.empty(count, np.int32), np.zeros(cells**3 + 1, np.int32)
    for bird in range(count):
        key = 0
        for axis in (2, 1, 0):
            position[bird, axis] = (position[bird, axis] + velocity[bird, axis] * DT) % side
            key = key * cells + min(int(position[bird, axis] / side * cells), cells - 1)
        keys[bird] = key
        starts[key] += 1
    starts = np.cumsum(starts)
    order = np.empty(count, np.int32)
    for bird in range(count - 1, -1, -1):
        starts[keys[bird]] -= 1
        order[starts[keys[bird]]] = bird
    position[:] = position[order]
    before, keys = velocity[order], keys[order]

    for bird in range(count):
        cx, cy, cz = keys[bird] % cells, keys[bird] // cells % cells, keys[bird] // cells**2
        found = 0
        hx = hy = hz = ax = ay = az = np.float32(0)
        for z in range(cz - 1, cz + 2):
            pz = position[bird, 2] - np.float32(z // cells) * side
            for y in range(cy - 1, cy + 2):
                py = position[bird, 1] - np.float32(y // cells) * side
                line = (z % cells * cells + y % cells) * cells
                for x in range(cx - 1, cx + 2):
                    px = position[bird, 0] - np.float32(x // cells) * side
                    cell = line + x % cells
                    for other in range(starts[cell], starts[cell + 1]):
                        dx, dy, dz = position[other, 0] - px, position[other, 1] - py, position[other, 2] - pz
                        squared = dx * dx + dy * dy + dz * dz
                        if squared <= 1 and other != bird:
                            push = np.float32(1) / (squared + np.float32(0.01))
                            found += 1
                            hx, hy, hz = hx + before[other, 0], hy + before[other, 1], hz + before[other, 2]
                            ax, ay, az = ax - dx * push, ay - dy * push, az - dz * push
        vx, vy, vz = before[bird, 0], before[bird, 1], before[bird, 2]
        if found > 0:
            share, weight = np.float32(1 / found), np.float32(0.05)
            vx += (hx * share - vx + ax * weight) * DT
            vy += (hy * share - vy + ay * weight) * DT
            vz += (hz * share - vz + az * weight) * DT
        speed = np.sqrt(vx * vx + vy * vy + vz * vz)
        velocity[bird, 0], velocity[bird, 1], velocity[bird, 2] = vx / speed, vy / speed, vz / speed


def main(count: int) -> None:
    side = np.float32((count * 4 / 3 * np.pi / 30) ** (1 / 3))
    random = np.random.default_rng(1)
    position = random.random((count, 3), np.float32) * side
    velocity = random.standard_normal((count, 3), np.float32)
    velocity /= np.linalg.norm(velocity, axis=1, keepdims=True)
    times = []
    for _ in range(30):
        started = time.perf_counter_ns()
        step(position, velocity, side)
        times.append(time.perf_counter_ns() - started)
    print(min(times) / count)


main(int(sys.argv[1]))
