//! `bit32` and reading a `buffer` compile, and are exact.

use crate::modes::{
    assert_compiles, assert_modes_agree, backends, shared_fault, with_particles, with_process,
};

/// Both halves of the result are compared, since an attribute holds only 24 bits.
fn assert_exact(top: &str, expression: &str) {
    let body = format!(
        "local x, y, n = p.id * 2654435761.5 - 9e10, (p.id * 40503) ^ 2, p.id - 45
        local result = {expression} p.b, p.size = result % 65536, result // 65536"
    );
    let script = with_particles(90, top, &body);
    assert_compiles(&script, 0.05);
    assert!(assert_modes_agree(&script, 1, 0.0));
}

#[test]
fn every_function_of_bit32() {
    for name in ["band", "bor", "bxor"] {
        assert_exact("", &format!("bit32.{name}(x, y, n) + bit32.{name}() + bit32.{name}(x)"));
    }
    for name in ["lshift", "rshift", "arshift", "lrotate", "rrotate"] {
        assert_exact(
            "",
            &format!(
                "bit32.{name}(x, n) + bit32.{name}(y, 7) + bit32.{name}(x, n / 4) + bit32.{name}(-1, 32)"
            ),
        );
    }
    for name in ["bnot", "countlz", "countrz", "byteswap"] {
        assert_exact("", &format!("bit32.{name}(x) + bit32.{name}(n * 64) * 3"));
    }
    assert_exact("", "bit32.btest(x, n, 12) and 1 or 0");
    assert_exact(
        "",
        "bit32.extract(x, p.id % 32) + bit32.extract(x, p.id % 9, p.id % 24 + 1) + bit32.extract(y, 0, 32)",
    );
    assert_exact("", "bit32.replace(x, y, p.id % 9, p.id % 24 + 1) + bit32.replace(x, 1, 31)");
}

/// Marsaglia's "Xorshift RNGs" (2003) has this generator, from this seed.
#[test]
fn a_xorshift_generator_in_a_loop() {
    let body = "local y = 2463534242
        for _ = 1, p.id % 50 + 1 do
          y = bit32.bxor(y, bit32.lshift(y, 13)) y = bit32.bxor(y, bit32.rshift(y, 17)) y = bit32.bxor(y, bit32.lshift(y, 5))
        end
        p.b, p.size = y % 65536, p.id % 50 + 1";
    let next = |y: u32| [y ^ y << 13].map(|y| y ^ y >> 17).map(|y| y ^ y << 5)[0];
    for backend in backends() {
        let [low, turns] = ["b", "size"].map(|name| backend.values(&with_process("", body), 1, name));
        let expected =
            turns.iter().map(|&turns| ((0..turns as u32).fold(2_463_534_242, |y, _| next(y)) % 65536) as f32);
        assert_eq!(low, expected.collect::<Vec<_>>());
    }
}

#[test]
fn every_way_to_read_a_buffer() {
    let top = "local bytes, floats = buffer.create(200), buffer.create(1600)
        for i = 0, 199 do buffer.writeu8(bytes, i, i * 37) end
        for i = 0, 99 do buffer.writef32(floats, i * 4, i * 1e6 + 0.5) buffer.writef64(floats, 800 + i * 8, i * 1e9 + 1) end
        local both = { bytes, floats }";
    for name in ["readi8", "readu8", "readi16", "readu16", "readi32", "readu32"] {
        assert_exact(top, &format!("buffer.{name}(bytes, p.id * 1.5 - 0.5) + buffer.{name}(bytes, 3)"));
    }
    assert_exact(top, "buffer.readf32(floats, p.id * 4) + buffer.readf64(floats, 800 + p.id * 8)");
    assert_exact(top, "buffer.len(both[p.id % 2 + 1]) + buffer.readu8(both[p.id % 2 + 1], 6)");
}

#[test]
fn errors_read_the_same() {
    for (body, cause) in [
        ("p.b = buffer.readf32(bytes, p.id)", "out of bounds"),
        ("p.b = buffer.readu8(bytes, 5 - p.id)", "out of bounds"),
        ("p.b = bit32.extract(1, p.id, 2)", "non-existent bits"),
        ("p.b = bit32.band(1, p.id < 9 and 1 or nil)", "number expected"),
    ] {
        let fault = shared_fault(&with_process("local bytes = buffer.create(40)", body), 1);
        assert!(fault.starts_with("main.lua:6: ") && fault.contains(cause), "{fault}");
    }
}
