//! Records are read-only lists like any other, and hooks that read them compile.

use std::path::Path;

use ennead::{Effect, Source};

use crate::common::Folder;
use crate::{attribute, csv, open, patient};

#[track_caller]
fn assert_compiles(folder: &Folder, script: &str) {
    let report =
        folder.run(&["check", script, "--json", "--time", "0.05", "--max-seconds", "120"]).success().stdout;
    assert!(report.contains("\"compiled\"") && !report.contains("\"interpreted\""), "{report}");
}

#[test]
fn hooks_read_numbers_names_colours_and_gaps_in_both_modes() {
    let folder = Folder::empty();
    let row = |n: usize| {
        let (mass, lit) =
            (if n.is_multiple_of(3) { String::new() } else { n.to_string() }, n.is_multiple_of(2));
        format!("star {n},{mass},{},{lit}\n", ["#ff0000", "#00f"][n % 2])
    };
    folder.write("rows.csv", format!("name,mass,tint,lit\n{}", (1..=1000).map(row).collect::<String>()));
    let script = "local rows = fx.data('rows.csv')
        fx.emitter { bursts = { { count = #rows } }, init = function(p)
          local row, total = rows[p.index], 0
          for _, other in ipairs(rows) do total += other.mass or 0 end
          p.color, p.size = row.tint, total
          p.position = vec3(row.mass or -1, row.name == 'star 7' and 1 or 0, row.lit and 1 or 0)
        end }";
    for interpret in [false, true] {
        let mut options = patient();
        options.interpret = interpret;
        let mut effect = open(&folder, script, options).unwrap().0;
        effect.step().unwrap();
        let each = |value: fn(usize) -> Vec<f32>| (1..=1000).map(value).collect::<Vec<_>>();
        let position =
            |n| vec![if n % 3 == 0 { -1.0 } else { n as f32 }, f32::from(n == 7), f32::from(n % 2 == 0)];
        assert_eq!(attribute(&effect, "position"), each(position));
        assert_eq!(
            attribute(&effect, "color"),
            each(|n| vec![f32::from(n % 2 == 0), 0.0, f32::from(n % 2 == 1)])
        );
        assert_eq!(attribute(&effect, "size"), each(|_| vec![(1000 * 1001 / 2 - 3 * 333 * 334 / 2) as f32]));
    }
    assert_compiles(&folder, "main.lua");
}

#[test]
fn records_are_tables_that_cannot_be_changed() {
    let script = "local turns = 0
        for _ in data do turns += 1 end
        for _ in pairs(data) do turns += 1 end
        for _ in ipairs(data) do turns += 1 end
        for _ in data[2] do turns += 1 end
        assert(turns == 7 and #data == 2 and fx.data('rows.csv') == data)
        assert(fx.data('rows.csv', { types = { x = 'text' } })[1].x == '3')
        local sorted = table.clone(data)
        table.sort(sorted, function(a, b) return a.x < b.x end)
        assert(sorted[1] == data[2])";
    let sample = csv("x,y\n3,a\n1,\n");
    sample.run(script, patient()).unwrap();
    for change in ["data[1] = nil", "data[1].x = 0", "data[2].z = 0", "table.insert(data, {})"] {
        let fault = sample.run(change, patient()).unwrap_err();
        assert!(
            fault.line() == Some(1) && fault.message().contains("data can be read but not set"),
            "{fault}"
        );
    }
}

#[test]
fn bad_arguments_are_errors_at_the_call() {
    let folder = Folder::empty();
    folder.write("a.csv", "lat,lon\n1,2\n");
    let cases = [
        ("", "the path given to fx.data must be"),
        ("'missing.csv'", "cannot read"),
        ("'a.xlsx'", "save a spreadsheet as CSV"),
        ("'a.json', { decimal = ',' }", "'decimal' does not apply"),
        ("'a.csv', { seperator = ';' }", "did you mean 'separator'"),
        ("'a.csv', { separator = '::' }", "one ASCII character"),
        ("'a.csv', { decimal = ';' }", "\".\" or \",\""),
        ("'a.csv', { header = 0 }", "a line's number"),
        ("'a.csv', { encoding = 'morse' }", "an encoding"),
        ("'a.csv', { columns = {} }", "at least one"),
        ("'a.csv', { columns = { 'Lat' } }", "did you mean 'lat'"),
        ("'a.csv', { types = { long = 'text' } }", "did you mean 'lon'"),
        ("'a.csv', { types = { lat = 'date' } }", "\"number\" or \"text\""),
    ];
    for (arguments, words) in cases {
        let fault = open(&folder, &format!("\nfx.data({arguments})"), patient()).err().unwrap();
        assert!(fault.file().unwrap().ends_with("main.lua") && fault.line() == Some(2), "{fault}");
        assert!(fault.message().contains(words), "{fault}");
    }
}

#[test]
fn the_map_of_cities_compiles_and_has_a_bar_for_each() {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/cities.lua");
    assert_compiles(&Folder::empty(), script.to_str().unwrap());
    let rows = std::fs::read_to_string(script.with_extension("csv")).unwrap().lines().count() - 2;
    let effect = Effect::load(Source::file(script), patient()).unwrap();
    assert_eq!(effect.emitter("bars").unwrap().counts().born, rows as u64);
}
