//! JSON and PLY give their values, or the line at which they are damaged, and our own exports read back.

use crate::common::Folder;
use crate::{file, open, patient, utf16};

const JSON: &str = "{\n\"name\": \"S\\u00e3o\",\n\"items\": [{ \"x\": 0.1, \"on\": false }, null, [], -2e3],
    \"none\": null, \"1\": 2.2250738585072011e-308, \"big\": 18446744073709551615 }";

#[test]
fn json_gives_its_value() {
    let wanted = "{ name = 'São', items = { { x = 0.1, on = false }, nil, {}, -2000 },
        ['1'] = 2.2250738585072011e-308, big = 2 ^ 64 }";
    file("a.json", JSON).gives(wanted);
    file("a.geojson", format!("\u{feff}{}", JSON.replace('\n', "\r\n"))).gives(wanted);
    file("a.JSON", utf16(JSON, u16::to_le_bytes)).gives(wanted);
    for (json, wanted) in [("5", "5"), ("\"a\"", "'a'"), ("null", "nil"), ("false", "false")] {
        file("a.json", json).gives(wanted);
    }
    let nested = |depth, [open, close]: [&str; 2]| open.repeat(depth) + &close.repeat(depth);
    file("a.json", nested(127, ["[", "]"])).gives(&nested(127, ["{", "}"]));
    file("a.json", nested(128, ["[", "]"])).is_damaged(1, "127 levels");
}

#[test]
fn damaged_json_names_its_line() {
    for end in ["\n", "\r\n", "\r"] {
        let damaged =
            |text: &str, line: u32, words| file("a.json", text.replace('\n', end)).is_damaged(line, words);
        damaged("[1,\n2,\n]", 3, "trailing comma");
        damaged("[\"é\",\nNaN]", 2, "at 'NaN]'");
        damaged("\n// note\n1", 2, "comments");
        damaged("{\n\"a\": [1,\n2", 3, "ends too soon");
        damaged("1\n2", 2, "trailing characters");
    }
}

fn ply_header(format: &str) -> String {
    format!(
        "ply\nformat {format} 1.0\ncomment é\nelement camera 1\nproperty short fov\nelement vertex 2
property float x\nproperty float y\nproperty double z\nproperty list uchar uchar near
property uchar red\nproperty uchar green\nproperty uchar blue
element face 0\nproperty list uchar int vertex_indices\nend_header\n"
    )
}

fn text_ply() -> String {
    ply_header("ascii") + "60\n1.5 -2 .25 1 9 255 128 0\n0 nan 3. 0 0 0 0\n"
}

fn binary_ply(is_little: bool) -> Vec<u8> {
    let mut bytes =
        ply_header(if is_little { "binary_little_endian" } else { "binary_big_endian" }).into_bytes();
    let mut add = |big: &[u8]| match is_little {
        true => bytes.extend(big.iter().rev()),
        false => bytes.extend(big),
    };
    add(&60_i16.to_be_bytes());
    for (x, y, z, rest) in [(1.5_f32, -2.0_f32, 0.25_f64, &[1, 9, 255, 128, 0][..]), (0.0, 4.0, 3.0, &[0; 4])]
    {
        [&x.to_be_bytes()[..], &y.to_be_bytes(), &z.to_be_bytes()]
            .into_iter()
            .chain(rest.chunks(1))
            .for_each(&mut add);
    }
    bytes
}

/// By the sRGB standard, 128 of 255 is 0.21586 of the light.
#[test]
fn a_ply_gives_its_vertices_in_any_encoding() {
    let wanted = "{
        { x = 1.5, y = -2, z = 0.25, red = 255, green = 128, blue = 0,
          position = vec3(1.5, -2, 0.25), color = vec3(1, 0.21586, 0) },
        { x = 0, y = 4, z = 3, red = 0, green = 0, blue = 0, position = vec3(0, 4, 3), color = vec3(0, 0, 0) } }";
    let text = text_ply().replace("nan", "4");
    let windows = format!("\u{feff}{}", text.replace("60\n", "60\n\n").replace('\n', " \r\n"));
    for bytes in [text.into_bytes(), windows.into_bytes(), binary_ply(true), binary_ply(false)] {
        file("a.ply", bytes).gives(wanted);
    }
    file("a.ply", text_ply()).with("{ columns = { 'y' } }").gives("{ { y = -2 }, { y = 0 / 0 } }");
}

#[test]
fn a_property_may_have_any_name_and_may_share_it() {
    let header = "ply\nformat binary_big_endian 1.0\n\nelement vertex 2
        property uchar x\nproperty uchar y\nproperty uchar x\nproperty uchar Roughness_(0.5)\nend_header\n";
    file("a.ply", format!("{header}\x01\x02\x03\x04\x05\x06\x07\x08"))
        .with("{ columns = { 'x', 'x_2', 'Roughness_(0.5)' } }")
        .gives(
            "{ { x = 1, x_2 = 3, ['Roughness_(0.5)'] = 4 }, { x = 5, x_2 = 7, ['Roughness_(0.5)'] = 8 } }",
        );
}

#[test]
fn a_vertex_has_a_colour_however_it_is_stored() {
    let cases = [
        ("float", "r g b", "1 0.5 0", "1, 0.21404, 0"),
        ("ushort", "red green blue", "65535 32768 0", "1, 0.21405, 0"),
        ("uchar", "diffuse_red diffuse_green diffuse_blue", "0 255 0", "0, 1, 0"),
        ("float", "f_dc_0 f_dc_1 f_dc_2", "1.772454 0 -9", "1, 0.21404, 0"),
        ("int", "color", "7", "1, 1, 1"),
    ];
    for (of_type, names, numbers, color) in cases {
        let properties: String =
            names.split(' ').map(|name| format!("property {of_type} {name}\n")).collect();
        let header = "ply\nformat ascii 1.0\nelement vertex 1\nproperty int x\nproperty int y";
        file("a.ply", format!("{header}\n{properties}end_header\n1 2 {numbers}"))
            .with("{ columns = { 'position', 'color' } }")
            .gives(&format!("{{ {{ position = vec3(1, 2, 0), color = vec3({color}) }} }}"));
    }
}

#[test]
fn a_damaged_ply_names_its_line() {
    let changed = |old, new| file("a.ply", text_ply().replacen(old, new, 1));
    changed("ply", "solid").is_damaged(1, "does not begin with 'ply'");
    changed("float y", "real y").is_damaged(8, "'property real y'");
    changed("vertex 2", "point 2").is_damaged(None, "no 'element vertex'");
    changed("element face", "element vertex").is_damaged(14, "a second 'element vertex'");
    changed("vertex 2", "vertex 15000000").is_damaged(19, "after 2 of the 15000000");
    changed(".25", "0,25").is_damaged(18, "'z' is '0,25'");
    changed(" 128 0", " 128").is_damaged(18, "has no 'blue'");
    changed(" 128 0", " 128 0 7").is_damaged(18, "'7' is more");
    file("a.ply", "ply\nformat ascii 1.0\n").is_damaged(2, "no 'end_header'");
    file("a.ply", binary_ply(true).split_last().unwrap().1).is_damaged(None, "after 1 of the 2");
    let header = "ply\nformat binary_big_endian 1.0\nelement vertex 1\nproperty list char int near";
    let negative =
        [header.as_bytes(), b"\nproperty char x\nproperty char y\nend_header\n\xff\x01\x02"].concat();
    file("a.ply", negative).is_damaged(None, "vertex 1 has a list whose length is not a count");
}

#[test]
fn our_own_exports_read_back() {
    let folder = Folder::with_script(
        "fx.emitter { name = 'dots, big', bursts = { { count = 3 } }, attributes = { lit = true }, init = function(p)
           p.position, p.color, p.lifetime = vec3(p.index * 1.125, 0, -4), '#ff8000', math.huge
         end }",
    );
    for name in ["out.csv", "out.ply"] {
        folder.run(&["sim", "main.lua", "--time", "0.5", "--out", name]).success();
    }
    let script = "local rows, points = fx.data('out.csv'), fx.data('out.ply')
        assert(#rows == 3 and #points == 3)
        for index, row in rows do
          assert(row.emitter == 'dots, big' and row.time == 0.5 and row.lit == true and row.lifetime == math.huge)
          assert(row.position_x == index * 1.125 and row.id == points[index].id)
          same(points[index].position, vec3(index * 1.125, 0, -4))
          same(points[index].color, vec3(1, 0.21586, 0))
        end";
    assert_eq!(open(&folder, script, patient()).unwrap().1, [""; 0]);
}
