//! Hooks read a sound, and curves that are parameters.

use crate::modes::assert_all_compile;

#[test]
fn levels_and_bands() {
    assert_all_compile(
        &format!("local music = fx.audio({:?})", concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/pulse.ogg")),
        &[
            "p.b += music:level() + music.duration",
            "for i = 0, 7 do p.b += music:band(40 * 2 ^ i, 80 * 2 ^ i) end",
            "p.b += music:band(20 * p.id, 100 + 300 * p.id) + music:band(0, 1e9)",
        ],
    );
}

#[test]
fn curves_that_are_parameters() {
    assert_all_compile(
        "local params = fx.params {
          bump = curve { 0, 1, 0.5, 0, smooth = true }, tint = curve { '#f00', '#0f8', '#00f', smooth = true },
          long = curve(table.create(256, 2)), span = { range = { 1, 2 } } }",
        &["p.b, p.v = params.bump(p.a / 3), params.tint(p.a / 3)", "p.b = params.long(p.a) + random.between(params.span[1], params.span[2])"],
    );
}
