//! Seeded fuzzers of data files. One that is written from known values gives those values, and one that
//! is then damaged is read or refused at a line that it has.

use std::panic::{AssertUnwindSafe, catch_unwind};

use ennead::{Fault, FaultKind, MemoryFiles, Source};
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value as Json, json};

use crate::common::seeds::seeds;
use crate::{SAME, load, patient, utf16};

fn any<T: Copy>(random: &mut Random, choices: &[T]) -> T {
    *choices.choose(random).unwrap()
}

/// The same value in Lua.
fn lua(value: &Json) -> String {
    let string =
        |text: &str| format!("'{}'", String::from_iter(text.bytes().map(|byte| format!("\\{byte}"))));
    let table = |items: Vec<String>| format!("{{ {} }}", items.join(", "));
    match value {
        Json::Null => "nil".into(),
        Json::String(text) => string(text),
        Json::Array(items) => table(items.iter().map(lua).collect()),
        Json::Object(fields) => {
            table(fields.iter().map(|(key, value)| format!("[{}] = {}", string(key), lua(value))).collect())
        }
        plain => plain.to_string(),
    }
}

#[derive(Clone)]
struct Case {
    name: &'static str,
    bytes: Vec<u8>,
    options: Json,
    wanted: Json,
}

impl Case {
    fn call(&self, name: &str) -> String {
        format!("fx.data('{name}', {})", lua(&self.options))
    }

    /// Gives the warnings of a script that has the file as `data`, and `other` under the name `other.csv`.
    fn run(&self, script: &str, other: &[u8]) -> Result<Vec<String>, Fault> {
        let files = MemoryFiles::new();
        files.insert(self.name, self.bytes.clone());
        files.insert("other.csv", other);
        files.insert(
            "main.lua",
            format!("{SAME} local data = {} {script} fx.emitter {{}}", self.call(self.name)),
        );
        Ok(load(Source::memory("main.lua", &files), patient())?.1)
    }

    fn compare(&self, wanted: &Json) -> Result<Vec<String>, Fault> {
        self.run(&format!("same(data, {})", lua(wanted)), b"")
    }

    /// The fault, if it is refused.
    fn refusal(&self) -> Option<Fault> {
        let fault = self.run("", b"").err()?;
        assert!(fault.to_string().contains(self.name) && fault.message().len() < 1000, "{fault}");
        if fault.kind() == FaultKind::File {
            let lines = 1 + self.bytes.iter().filter(|byte| b"\r\n".contains(byte)).count();
            assert!(fault.line().is_none_or(|line| (1..=lines).contains(&(line as usize))), "{fault}");
        } else {
            assert!(
                fault.kind() == FaultKind::Limit || fault.message().contains("unknown column"),
                "{fault}"
            );
        }
        Some(fault)
    }

    fn damaged(mut self, random: &mut Random) -> Case {
        const PIECES: &str = "~\"~\"~ \"~\n~\n\n~\r~;~,~\t~|~.~-~e~(~)~0~9999999999~\u{feff}~é~１~−~€~ ~# ~NA~sep=~\\~\\ud800~[~]~{~}~:\
            ~null~1e999~property float x\n~property list int int x\n~element vertex 1\n~end_header\n";
        let pieces: Vec<&str> = PIECES.split('~').collect();
        for _ in 0..random.random_range(1..4) {
            let mut span = || {
                let start =
                    if random.random_bool(0.1) { 0 } else { random.random_range(0..=self.bytes.len()) };
                start..(start + any(random, &[0, 0, 0, 1, 1, 5, 30, 9999])).min(self.bytes.len())
            };
            let (replaced, copied) = (span(), span());
            let piece = match random.random_range(0..8) {
                0 => vec![random.random_range(1..=255)],
                1 => self.bytes[copied].to_vec(),
                _ => any(random, &pieces).into(),
            };
            self.bytes.splice(replaced, piece);
        }
        self
    }
}

/// `trial` tells whether a case was read, which at least `share` of them must be.
fn fuzz(share: f64, make: impl Fn(&mut Random) -> Case, trial: impl Fn(&Case) -> bool) {
    let (mut tried, mut read) = (0, 0);
    for seed in seeds(100) {
        let case = make(&mut Random::seed_from_u64(seed));
        let is_read = catch_unwind(AssertUnwindSafe(|| trial(&case))).unwrap_or_else(|_| {
            panic!("that was seed {seed}, with {}:\n{}", case.options, case.bytes.escape_ascii())
        });
        (tried, read) = (tried + 1, read + u64::from(is_read));
    }
    println!("{tried} files, of which {read} were read");
    assert!(read as f64 >= share * tried as f64, "too few were read");
}

fn words(random: &mut Random) -> String {
    let pieces = ["a", "a", "São", "불", ",", ";", "\t", "|", "\"", " \"", "\n", " ", "1", "# ", "\\"];
    format!("<{}>", String::from_iter((0..random.random_range(0..4)).map(|_| any(random, &pieces))))
}

#[derive(Clone, Copy, PartialEq)]
enum Column {
    Plain,
    Grouped,
    Money,
    Flags,
    Codes,
    Words,
}

impl Column {
    /// A cell as it is written, and its value. The first of a column shows what sort it is.
    fn cell(self, random: &mut Random, decimal: &str, is_first: bool) -> (String, Json) {
        let is_text = matches!(self, Column::Codes | Column::Words);
        if !is_first && random.random_bool(0.2) {
            return (if is_text { "" } else { any(random, &["", "NA", "-", "#N/A"]) }.into(), Json::Null);
        }
        let text = |text: String| (text.clone(), text.into());
        let number = random.random_range(0.0..1.0) * 10_f64.powi(random.random_range(-2..10));
        let (places, sign) = (any(random, &[0, 0, 1, 2, 3, 9]), any(random, &["", "", "-"]));
        let (digits, exponent) = (format!("{number:.places$}"), format!("{number:.places$e}"));
        let value = |digits: &str| json!(format!("{sign}{digits}").parse::<f64>().unwrap());
        match self {
            Column::Plain => {
                let digits = any(random, &[&digits, &digits, &exponent]);
                (format!("{sign}{}", digits.replace('.', decimal)), value(digits))
            }
            Column::Grouped | Column::Money => {
                // Without a fraction, 1.234 is taken for one.
                let other = if decimal == "." {
                    ","
                } else if places > 0 {
                    "."
                } else {
                    " "
                };
                let (between, mut written) =
                    (any(random, &[other, "\u{a0}", "'"]), digits.replace('.', decimal));
                for at in (1..digits.find('.').unwrap_or(digits.len())).rev().skip(2).step_by(3) {
                    written.insert_str(at, between);
                }
                let money = if self == Column::Money { any(random, &["€@", "@ €"]) } else { "@" };
                let signed = if sign.is_empty() { "@" } else { any(random, &["-@", "−@", "(@)"]) };
                (signed.replace('@', &money.replace('@', &written)), value(&digits))
            }
            Column::Flags => {
                let word = any(random, &["true", "TRUE", "false", "False"]);
                (word.into(), word.eq_ignore_ascii_case("true").into())
            }
            Column::Codes => {
                text(format!("{:04}", random.random_range(0..if is_first { 999 } else { 9999 })))
            }
            Column::Words => text(words(random)),
        }
    }
}

/// A table in UTF-8. Its options may leave its separator, its decimal mark and its header to be found.
fn table(random: &mut Random) -> Case {
    const SEPARATORS: [&str; 4] = [",", ";", "\t", "|"];
    use Column::{Codes, Flags, Grouped, Money, Plain, Words};
    let sorts = [Plain, Plain, Grouped, Money, Flags, Codes, Words, Words];
    let columns = Vec::from_iter((0..random.random_range(1..6)).map(|_| any(random, &sorts)));
    let name = |at| format!("{}{at}", if random.random_bool(0.2) { words(random) } else { "name ".into() });
    let names = Vec::from_iter((0..columns.len()).map(name));
    let (separator, decimal) = (any(random, &SEPARATORS), any(random, &[".", ","]));
    let (quoting, padding) = (any(random, &[0.0, 0.0, 0.3, 1.0]), any(random, &["", "", " "]));
    let line = |random: &mut Random, cells: &[String], marks: &[&str]| {
        let written = |cell: &String| match marks.iter().any(|mark| cell.contains(mark))
            || cell.contains('\n')
            || random.random_bool(quoting)
        {
            true => format!("{padding}\"{}\"{padding}", cell.replace('"', "\"\"")),
            false => format!("{padding}{cell}"),
        };
        cells.iter().map(written).collect::<Vec<_>>().join(separator) + "\n"
    };

    let mut text = any(random, &["", "", "\n", "Cities\n", "Cities\n\n", "# made today\n"]).to_owned();
    let mut options =
        json!({ "separator": separator, "decimal": decimal, "header": text.lines().count() + 1 });
    // One column has no shape to tell it from its title, or from cells that hold a separator.
    options.as_object_mut().unwrap().retain(|_, _| columns.len() == 1 || random.random_bool(0.4));
    let kept = if random.random_bool(0.2) { random.random_range(0..columns.len()) } else { 0 };
    if kept > 0 {
        options["columns"] = json!(names[kept..]);
    }
    // A separator that cut the header too would be as good as the true one.
    text += &line(random, &names, &SEPARATORS);
    let mut records = Vec::new();
    for row in 0..any(random, &[1, 2, 3, 5, 12]) {
        let (cells, values): (Vec<_>, Vec<_>) =
            columns.iter().map(|column| column.cell(random, decimal, row == 0)).unzip();
        text += &line(random, &cells, &[separator]);
        text += any(random, &["", "", "", "", "", "", "\n"]);
        if cells.iter().any(|cell| !cell.is_empty()) {
            records.push(Json::Object(names.iter().cloned().zip(values).skip(kept).collect()));
        }
    }
    text.truncate(text.len() - random.random_range(0..2));
    Case { name: "rows.csv", bytes: text.into(), options, wanted: records.into() }
}

/// The same text, with any line ending and in any of Unicode's encodings.
fn saved_anyhow(random: &mut Random, case: Case) -> Case {
    let text = str::from_utf8(&case.bytes).unwrap().replace('\n', any(random, &["\n", "\r\n", "\r"]));
    let bytes = match random.random_range(0..6) {
        0 => utf16(&text, u16::to_le_bytes),
        1 => utf16(&text, u16::to_be_bytes),
        2 => format!("\u{feff}{text}").into(),
        _ => text.into(),
    };
    Case { bytes, ..case }
}

#[test]
fn a_table_gives_its_values_or_asks_for_an_option() {
    let make = |random: &mut Random| {
        let case = table(random);
        saved_anyhow(random, case)
    };
    fuzz(0.9, make, |case| {
        let outcome = case.compare(&case.wanted);
        let is_read = outcome.as_ref().is_ok_and(Vec::is_empty);
        if !is_read {
            let is_open = ["separator", "decimal", "header"].iter().any(|name| case.options[name].is_null());
            let says_so = case.refusal().is_some() || !case.run("", b"").unwrap().is_empty();
            assert!(is_open && says_so, "{outcome:?}");
        }
        is_read
    });
}

#[test]
fn a_damaged_table_is_read_or_refused_alike_with_any_line_ending() {
    let make = |random: &mut Random| {
        let mut case = table(random).damaged(random);
        case.bytes.retain(|&byte| byte != b'\r');
        match random.random_range(0..8) {
            0 => case.options["header"] = any(random, &[1, 2, 9]).into(),
            1 => case.options["header"] = false.into(),
            2 => case.options["separator"] = any(random, &[" ", "#", "1", "\0"]).into(),
            3 => case.options["encoding"] = any(random, &["windows-1252", "shift_jis"]).into(),
            4 => case.options["types"] = json!({ "name 0": any(random, &["number", "text"]) }),
            _ => {}
        }
        case
    };
    fuzz(0.2, make, |case| {
        let place = |case: &Case| case.refusal().map(|fault| (fault.kind(), fault.line()));
        let refused_at = place(case);
        for ending in [&b"\r\n"[..], b"\r"] {
            let bytes = case.bytes.split(|&byte| byte == b'\n').collect::<Vec<_>>().join(ending);
            match refused_at {
                Some(_) => assert_eq!(place(&Case { bytes, ..case.clone() }), refused_at),
                None => _ = case.run(&format!("same({}, data)", case.call("other.csv")), &bytes).unwrap(),
            }
        }
        refused_at.is_none()
    });
}

fn tree(random: &mut Random, depth: u32) -> Json {
    let items = 0..random.random_range(0..5);
    match random.random_range(if depth == 0 { 4..8 } else { 0..if depth < 4 { 8 } else { 5 } }) {
        0 => any(random, &[None, Some(true), Some(false)]).into(),
        1 => (random.random::<i64>() >> random.random_range(0..64)).into(),
        2 => f64::from_bits(random.random()).into(),
        3 | 4 => words(random).into(),
        5 | 6 => items.map(|_| tree(random, depth + 1)).collect(),
        _ => Json::Object(items.map(|_| (words(random), tree(random, depth + 1))).collect()),
    }
}

#[test]
fn json_is_read_as_serde_reads_it() {
    let make = |random: &mut Random| {
        let wanted = tree(random, 0);
        let text = if random.random() { format!("{wanted:#}") } else { wanted.to_string() };
        let case = Case { name: "tree.json", bytes: text.into(), options: Json::Null, wanted };
        if random.random() { case.damaged(random) } else { saved_anyhow(random, case) }
    };
    fuzz(0.4, make, |case| {
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&case.bytes);
        let value = serde_json::from_str::<Json>(&text).ok().filter(|_| !is_malformed);
        match &value {
            Some(value) => _ = case.compare(value).unwrap(),
            None => assert!(case.refusal().unwrap().line().is_some()),
        }
        value.is_some()
    });
}

/// One number of a PLY file, as text or in either order of bytes.
fn write_number(out: &mut Vec<u8>, format: &str, of_type: &str, number: f64) {
    let mut bytes = match of_type {
        "float" => (number as f32).to_le_bytes().to_vec(),
        "double" => number.to_le_bytes().to_vec(),
        "char" | "uchar" => (number as i64).to_le_bytes()[..1].to_vec(),
        "short" | "uint16" => (number as i64).to_le_bytes()[..2].to_vec(),
        _ => (number as i64).to_le_bytes()[..4].to_vec(),
    };
    match format {
        "ascii" => bytes = format!("{number} ").into(),
        "binary_big_endian" => bytes.reverse(),
        _ => {}
    }
    out.extend(bytes);
}

fn ply(random: &mut Random) -> Case {
    // Each type, with its least number and its step.
    const TYPES: [(&str, f64, f64); 8] = [
        ("char", -128.0, 1.0),
        ("uchar", 0.0, 1.0),
        ("short", -32768.0, 257.0),
        ("uint16", 0.0, 257.0),
        ("int", -2e9, 1e7),
        ("uint", 0.0, 16e6),
        ("float", -9.0, 0.125),
        ("double", -1.0, 0.1),
    ];
    let format = any(random, &["ascii", "binary_little_endian", "binary_big_endian"]);
    let (mut header, mut body) = (format!("ply\nformat {format} 1.0\n"), Vec::new());
    let (mut wanted, mut columns) = (Vec::new(), Vec::new());
    for element in ["camera", "vertex", "face"] {
        let count = random.random_range(0..4);
        header += &format!("{}element {element} {count}\n", any(random, &["", "", "comment é\n", "\n"]));
        let mut properties = Vec::new();
        for at in 0..random.random_range(2..7) {
            let other = any(random, &["n", "scalar_field_#", "Roughness_(0.5)_", "é"]);
            let name = ["x", "y"].get(at).map_or(format!("{other}{at}"), |axis| axis.to_string());
            let (sort, is_list) = (any(random, &TYPES), at > 1 && random.random_bool(0.2));
            header += &format!("property {}{} {name}\n", if is_list { "list uchar " } else { "" }, sort.0);
            columns.extend((element == "vertex" && !is_list).then(|| name.clone()));
            properties.push((name, sort, is_list));
        }
        for _ in 0..count {
            let mut record = json!({});
            for (name, (of_type, least, step), is_list) in &properties {
                let number = least + step * f64::from(random.random::<u8>());
                let length = if *is_list { random.random_range(0..4) } else { 1 };
                match is_list {
                    true => write_number(&mut body, format, "uchar", length.into()),
                    false => record[name] = number.into(),
                }
                (0..length).for_each(|_| write_number(&mut body, format, of_type, number));
            }
            body.extend((format == "ascii").then_some(b'\n'));
            wanted.extend((element == "vertex").then_some(record));
        }
    }
    let header = (header + "end_header\n").replace('\n', any(random, &["\n", "\r\n", " \n"]));
    let (bytes, options) = ([header.into(), body].concat(), json!({ "columns": columns }));
    Case { name: "points.ply", bytes, options, wanted: wanted.into() }
}

#[test]
fn a_ply_gives_its_values_and_once_damaged_is_read_or_refused() {
    let make = |random: &mut Random| match (ply(random), random.random()) {
        (case, true) => case,
        (case, false) => Case { options: Json::Null, wanted: Json::Null, ..case.damaged(random) },
    };
    fuzz(0.4, make, |case| match &case.wanted {
        Json::Null => case.refusal().is_none(),
        wanted => case.compare(wanted).unwrap().is_empty(),
    });
}
