// f64 arithmetic in 32-bit integers, low word first. It rounds as a CPU does, so it gives the same bits on every device.
// Subnormal numbers count as zero. There are no loops, so it takes none of a shader's turns.

const WIDE_SIGN = 0x80000000u;
const WIDE_NAN = vec2u(0u, 0x7ff80000u);
const WIDE_INFINITY = 0x7ff00000u;
const WIDE_ONE = 0x3ff00000u;
// The exponent at which digits stand for themselves.
const WIDE_WHOLE = 1085;

fn long_add(a: vec2u, b: vec2u) -> vec2u { return vec2u(a.x + b.x, a.y + b.y + u32(a.x + b.x < a.x)); }
fn long_subtract(a: vec2u, b: vec2u) -> vec2u { return vec2u(a.x - b.x, a.y - b.y - u32(a.x < b.x)); }
fn long_less(a: vec2u, b: vec2u) -> bool { return (a.y < b.y) | ((a.y == b.y) & (a.x < b.x)); }
fn long_is_zero(a: vec2u) -> bool { return (a.x | a.y) == 0u; }

fn long_left(a: vec2u, by: u32) -> vec2u {
    let part = by % 32u;
    let near = vec2u(a.x << part, (a.y << part) | ((a.x >> 1u) >> (31u - part)));
    return select(select(vec2u(0u), vec2u(0u, near.x), by < 64u), near, by < 32u);
}

fn long_right(a: vec2u, by: u32) -> vec2u {
    let part = by % 32u;
    let near = vec2u((a.x >> part) | ((a.y << 1u) << (31u - part)), a.y >> part);
    return select(select(vec2u(0u), vec2u(near.y, 0u), by < 64u), near, by < 32u);
}

fn long_product(a: u32, b: u32) -> vec2u {
    let crossed = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
    let other = (a & 0xffffu) * (b >> 16u) + (crossed & 0xffffu);
    return vec2u(a * b, (a >> 16u) * (b >> 16u) + (crossed >> 16u) + (other >> 16u));
}

fn wide_exponent(a: vec2u) -> i32 { return i32((a.y >> 20u) & 0x7ffu); }
fn wide_abs(a: vec2u) -> vec2u { return vec2u(a.x, a.y & ~WIDE_SIGN); }
fn wide_negate(a: vec2u) -> vec2u { return vec2u(a.x, a.y ^ WIDE_SIGN); }
fn wide_is_nan(a: vec2u) -> bool { return long_less(vec2u(0u, WIDE_INFINITY), wide_abs(a)); }

// With the leading one in bit 62.
fn wide_digits(a: vec2u) -> vec2u {
    return select(long_left(vec2u(a.x, (a.y & 0xfffffu) | 0x100000u), 10u), vec2u(0u), wide_exponent(a) == 0);
}

// The nearest number to digits whose bit 62 has that exponent. Their lowest bit is set if any below it would be.
fn wide_rounded(sign: u32, exponent: i32, digits: vec2u) -> vec2u {
    let zeros = select(countLeadingZeros(digits.y), 32u + countLeadingZeros(digits.x), digits.y == 0u);
    let top = long_left(digits, zeros);
    let own = exponent + 1 - i32(zeros);
    let kept = long_right(top, 11u);
    let up = u32((top.x & 0x7ffu) + (kept.x & 1u) > 0x400u);
    var size = long_add(kept, vec2u(up, u32(own - 1) << 20u));
    size = select(size, vec2u(0u, WIDE_INFINITY), own >= 0x7ff);
    size = select(size, vec2u(0u), (own <= 0) | (zeros == 64u));
    return vec2u(size.x, size.y | sign);
}

fn wide_add(a: vec2u, b: vec2u) -> vec2u {
    let swaps = long_less(wide_abs(a), wide_abs(b));
    let large = select(a, b, swaps);
    let small = select(b, a, swaps);
    let gap = u32(wide_exponent(large) - wide_exponent(small));
    var aligned = long_right(wide_digits(small), gap);
    aligned.x |= u32(any(long_left(aligned, gap) != wide_digits(small)));
    let opposed = ((a.y ^ b.y) & WIDE_SIGN) != 0u;
    let sum = select(long_add(wide_digits(large), aligned), long_subtract(wide_digits(large), aligned), opposed);
    let sign = select(large.y, a.y & b.y, long_is_zero(sum)) & WIDE_SIGN;
    let endless = select(large, WIDE_NAN, opposed & (wide_exponent(small) == 0x7ff));
    return select(wide_rounded(sign, wide_exponent(large), sum), endless, wide_exponent(large) == 0x7ff);
}

fn wide_subtract(a: vec2u, b: vec2u) -> vec2u { return wide_add(a, wide_negate(b)); }

// A product or a quotient, unless an operand makes it zero, infinite or both.
fn wide_unless(usual: vec2u, sign: u32, is_zero: bool, is_infinite: bool, is_nan: bool) -> vec2u {
    let special = select(vec2u(0u, sign | select(0u, WIDE_INFINITY, is_infinite)), WIDE_NAN, is_nan | (is_zero & is_infinite));
    return select(usual, special, is_zero | is_infinite);
}

fn wide_multiply(a: vec2u, b: vec2u) -> vec2u {
    let x = wide_digits(a);
    let y = wide_digits(b);
    let low = long_product(x.x, y.x);
    let middle = long_add(long_add(long_product(x.x, y.y), long_product(x.y, y.x)), vec2u(low.y, 0u));
    var high = long_add(long_product(x.y, y.y), vec2u(middle.y, 0u));
    high.x |= u32((middle.x | low.x) != 0u);
    let sign = (a.y ^ b.y) & WIDE_SIGN;
    let ends = vec2i(wide_exponent(a), wide_exponent(b));
    let usual = wide_rounded(sign, ends.x + ends.y - 1021, high);
    return wide_unless(usual, sign, any(ends == vec2i(0)), any(ends == vec2i(0x7ff)), wide_is_nan(a) | wide_is_nan(b));
}

// Fourteen more bits of a quotient, in `xy`, and the remainder. An f32 guesses them, one too low at most.
fn wide_divide_on(so_far: vec4u, divisor: vec2u) -> vec4u {
    let ratio = f32(long_right(so_far.zw, 24u).x) / f32(max(long_right(divisor, 24u).x, 1u));
    let guess = u32(max(ratio * 16384.0 - 0.25, 0.0));
    let taken = long_product(divisor.x, guess) + vec2u(0u, divisor.y * guess);
    let rest = long_subtract(long_left(so_far.zw, 14u), taken);
    let is_low = !long_less(rest, divisor);
    let quotient = long_add(long_left(so_far.xy, 14u), vec2u(guess + u32(is_low), 0u));
    return vec4u(quotient, select(rest, long_subtract(rest, divisor), is_low));
}

fn wide_divide(a: vec2u, b: vec2u) -> vec2u {
    let divisor = long_right(wide_digits(b), 10u);
    let half = wide_divide_on(wide_divide_on(vec4u(vec2u(0u), long_right(wide_digits(a), 10u)), divisor), divisor);
    let whole = wide_divide_on(wide_divide_on(half, divisor), divisor);
    let digits = long_left(whole.xy, 1u) | vec2u(u32(!long_is_zero(whole.zw)), 0u);
    let sign = (a.y ^ b.y) & WIDE_SIGN;
    let ends = vec2i(wide_exponent(a), wide_exponent(b));
    let usual = wide_rounded(sign, ends.x - ends.y + 1028, digits);
    return wide_unless(usual, sign, any(ends == vec2i(0, 0x7ff)), any(ends == vec2i(0x7ff, 0)), wide_is_nan(a) | wide_is_nan(b));
}

fn wide_equal(a: vec2u, b: vec2u) -> bool {
    return (all(a == b) | long_is_zero(wide_abs(a | b))) & !wide_is_nan(a);
}

fn wide_less(a: vec2u, b: vec2u) -> bool {
    let is_negative = vec2u(a.y, b.y) >= vec2u(WIDE_SIGN);
    let by_bits = select(long_less(a, b), long_less(b, a), any(is_negative));
    return by_bits & !wide_is_nan(a) & !wide_is_nan(b) & !wide_equal(a, b);
}

fn wide_at_most(a: vec2u, b: vec2u) -> bool { return wide_less(a, b) | wide_equal(a, b); }
fn wide_min(a: vec2u, b: vec2u) -> vec2u { return select(a, b, wide_less(b, a)); }
fn wide_max(a: vec2u, b: vec2u) -> vec2u { return select(a, b, wide_less(a, b)); }

fn wide_trunc(a: vec2u) -> vec2u {
    let places = u32(max(1075 - wide_exponent(a), 0));
    return select(long_left(long_right(a, places), places), vec2u(0u, a.y & WIDE_SIGN), places > 52u);
}

// The next whole number away from zero.
fn wide_onward(whole: vec2u) -> vec2u {
    let next = long_add(whole, long_left(vec2u(1u, 0u), u32(max(1075 - wide_exponent(whole), 0))));
    return select(next, vec2u(0u, whole.y | WIDE_ONE), wide_exponent(whole) == 0);
}

fn wide_floor(a: vec2u) -> vec2u {
    let whole = wide_trunc(a);
    return select(whole, wide_onward(whole), (a.y >= WIDE_SIGN) & any(whole != a));
}

fn wide_ceil(a: vec2u) -> vec2u { return wide_negate(wide_floor(wide_negate(a))); }

fn wide_round(a: vec2u) -> vec2u {
    let whole = wide_trunc(a);
    let halves = long_right(wide_digits(a), u32(max(WIDE_WHOLE - 1 - wide_exponent(a), 0)));
    return select(whole, wide_onward(whole), ((halves.x & 1u) != 0u) & (wide_exponent(a) < 1075));
}

fn wide_join(low: u32, high: u32) -> vec2u { return wide_rounded(0u, WIDE_WHOLE, vec2u(low, high)); }
fn wide_unsigned(bits: u32) -> vec2u { return wide_join(bits, 0u); }

fn wide_signed(bits: u32) -> vec2u {
    return wide_rounded(bits & WIDE_SIGN, WIDE_WHOLE, vec2u(select(bits, 0u - bits, bits >= WIDE_SIGN), 0u));
}

// The low bits of the whole part.
fn wide_wrap(a: vec2u) -> u32 {
    let low = select(0u, long_right(wide_digits(a), u32(WIDE_WHOLE - wide_exponent(a))).x, wide_exponent(a) <= WIDE_WHOLE);
    return select(low, 0u - low, a.y >= WIDE_SIGN);
}

fn wide_of(single: f32) -> vec2u {
    let bits = bitcast<u32>(single);
    let exponent = (bits >> 23u) & 0xffu;
    let top = ((bits & ~WIDE_SIGN) >> 3u) + (select(896u, 1792u, exponent == 0xffu) << 20u);
    return select(vec2u(bits << 29u, top), vec2u(0u), exponent == 0u) | vec2u(0u, bits & WIDE_SIGN);
}

fn wide_narrow(a: vec2u) -> f32 {
    let exponent = wide_exponent(a) - 896;
    let kept = (u32(exponent) << 23u) | ((a.y & 0xfffffu) << 3u) | (a.x >> 29u);
    var size = kept + u32((a.x & 0x1fffffffu) + (kept & 1u) > 0x10000000u);
    size = select(select(size, 0x7f800000u, exponent >= 0xff), 0u, exponent <= 0);
    return bitcast<f32>(select(size | (a.y & WIDE_SIGN), 0x7fc00000u, wide_is_nan(a)));
}
