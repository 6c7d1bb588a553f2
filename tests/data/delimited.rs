//! A table as people and spreadsheets save it gives the records of a clean one, or a message.

use crate::{csv, file, patient, utf16};

const CLEAN: &str = "name,lat,people\nSão Paulo,-23.5,12000\nOslo,59.9,\nLima,-12,9751.25\n";
const RECORDS: &str = "{ { name = 'São Paulo', lat = -23.5, people = 12000 }, { name = 'Oslo', lat = 59.9 },
    { name = 'Lima', lat = -12, people = 9751.25 } }";

/// A column `x` with these cells, beside one that is empty.
fn column(cells: &[&str]) -> crate::Sample {
    csv(format!("x,y\n{}", cells.iter().map(|cell| format!("\"{cell}\",\n")).collect::<String>()))
}

fn values(values: &str) -> String {
    format!("{{ {} }}", values.split(", ").map(|value| format!("{{ x = {value} }},")).collect::<String>())
}

#[test]
fn every_way_of_saving_gives_the_same_records() {
    let tops = [
        "",
        "Cities\n",
        "Cities~~\n~~\n",
        "\n\n",
        "\"Cities, large and small\"\n\n",
        "Exported~2024-01-31\nBy~the office\n\n",
        "Exported~yesterday~\n",
        "~Where and how many~\n",
        "# made by a script\n# columns~ as~ below\n",
    ];
    for (separator, decimal) in [(",", "."), (";", "."), (";", ","), ("\t", "."), ("\t", ","), ("|", ".")] {
        let table = CLEAN.replace(',', "~").replace('.', decimal);
        let each_line = |change: fn(&str) -> String| table.lines().map(|line| change(line) + "\n").collect();
        let mut forms: Vec<String> = tops.iter().map(|top| format!("{top}{table}")).collect();
        forms.extend([
            table.replace('\n', "\r\n"),
            table.replace('\n', "\r"),
            table.replace('\n', "\n\n"),
            table.replace('\n', "\n  \n~~\n"),
            table.replace('\n', "~~\n"),
            table.replace('~', "  ~ \u{a0}"),
            table.replace("Oslo", "# a note\nOslo"),
            table.trim_end().to_owned(),
            format!("sep=~\n{table}"),
            format!("# {table}"),
            format!("\u{feff}{table}"),
            each_line(|line| format!("~{line}")),
            each_line(|line| format!("\"{}\"", line.replace('~', "\"~\""))),
            each_line(|line| format!(" \"{}\" ", line.replace('~', "\" ~ \""))),
        ]);
        for form in forms {
            csv(form.replace('~', separator)).gives(RECORDS);
        }
    }
    let tabs = CLEAN.replace(',', "\t").replace('\n', "\r\n");
    file("rows.txt", utf16(&tabs, u16::to_le_bytes)).gives(RECORDS);
    file("ROWS.TSV", utf16(&tabs, u16::to_be_bytes)).gives(RECORDS);
    csv(encoding_rs::WINDOWS_1252.encode(CLEAN).0).with("{ encoding = 'windows-1252' }").gives(RECORDS);
}

#[test]
fn what_quotes_hold_is_not_taken_for_the_separator() {
    let addresses = "name;address\nA;\"1, High St\nYork, UK\"\nB;\"2, Low St\nHull, UK\"\n";
    csv(addresses).gives("{ { name = 'A', address = '1, High St\\nYork, UK' }, { name = 'B', address = '2, Low St\\nHull, UK' } }");
    csv("x,\"a;b\"\n1,\"c;d\"\n").gives("{ { x = 1, ['a;b'] = 'c;d' } }");
    csv("Title\nx, y\n1, \"a, b\"\n").gives("{ { x = 1, y = 'a, b' } }");
}

#[test]
fn a_column_is_judged_as_a_whole() {
    let cases: [(&[&str], &str); 14] = [
        (&["1e3", "+.5", "5.", "-0", "1.5E-2"], "1000, 0.5, 5, 0, 0.015"),
        (&["1,234", "5.5", "1,234,567.5", "12,34,567"], "1234, 5.5, 1234567.5, 1234567"),
        (&["1,234", "5,5", "1.234", "1.234.567,5"], "1.234, 5.5, 1234, 1234567.5"),
        (&["1\u{a0}234,5", "12'345", "1\u{202f}234,567"], "1234.5, 12345, 1234.567"),
        (&["1.234", "5.678"], "1.234, 5.678"),
        (&["−5", "(6.5)", "7-", "１２．５"], "-5, -6.5, -7, 12.5"),
        (&["$1,200.50", "-$3", "($4)"], "1200.5, -3, -4"),
        (&["1", "NA", "#DIV/0!", "-", "NaN", "-inf"], "1, nil, nil, nil, 0/0, -1/0"),
        (&["NO", "NA", "Nan", "1984", "true"], "'NO', 'NA', 'Nan', '1984', 'true'"),
        (&["120", "007"], "'120', '007'"),
        (&["010", "007.5"], "10, 7.5"),
        (&["TRUE", "false", "n/a"], "true, false, nil"),
        (&["2024-01-31", "31.01.2024", "#f80"], "'2024-01-31', '31.01.2024', '#f80'"),
        (&["a\r\nb", "say \"\"hi\"\", \"\"x\"\""], "'a\\nb', 'say \"hi\"\\44 \"x\"'"),
    ];
    for (cells, wanted) in cases {
        column(cells).gives(&values(wanted));
    }
}

#[test]
fn a_number_that_could_be_two_is_an_error_unless_something_settles_it() {
    column(&["5", "1,234"]).is_damaged(3, "'1,234' in the column 'x' could be");
    csv("x;y\n5;6\n\n7;1.234\n").is_damaged(4, "{ decimal = \",\" }");
    csv("x\ty\n1,234\t6\n").is_damaged(2, "'1,234'");
    csv("x;y\n1.234;6\n").with("{ decimal = ',' }").gives("{ { x = 1234, y = 6 } }");
    csv("x;y\n1.234;6\n").with("{ decimal = '.' }").gives("{ { x = 1.234, y = 6 } }");
    csv("x;y\n1.234;6,5\n").gives("{ { x = 1234, y = 6.5 } }");
    csv("x;y\n1,234;0,125\n").gives("{ { x = 1.234, y = 0.125 } }");
    csv("x;y;z\n1,234;0,5;0.5\n").is_damaged(2, "'1,234'");
}

#[test]
fn text_that_was_meant_as_a_number_is_remarked_on() {
    column(&["1", "about 2", "3"]).warns(
        &values("1, 'about 2', 3"),
        3,
        "'about 2' in the column 'x' is text",
    );
    column(&["5 kg", "6kg"]).warns(&values("'5 kg', '6kg'"), 2, "{ types = { x = \"number\" } }");
    csv("end\n5 kg\n").warns("{ { ['end'] = '5 kg' } }", 2, "{ types = { [\"end\"] = \"number\" } }");
    let as_number = |cells| column(cells).with("{ types = { x = 'number' } }");
    as_number(&["12.5%", "007", "-3 %"]).gives(&values("12.5, 7, -3"));
    as_number(&["1", "about 2"]).is_damaged(3, "is not a number");
    as_number(&["5 kg", "6 g"]).is_damaged(3, "is not in kg");
    column(&["1.50", "NA", "true"]).with("{ types = { x = 'text' } }").gives(&values("'1.50', 'NA', 'true'"));
    csv("n,x\na,1\nTotal,1\n").warns("{ { n = 'a', x = 1 }, { n = 'Total', x = 1 } }", 3, "'Total'");
}

#[test]
fn headers_of_every_sort() {
    csv("x,y\n").gives("{}");
    csv("x\n1,5\n2,5\n").gives(&values("1.5, 2.5"));
    csv("x\nred; green\nblue\n").gives(&values("'red; green', 'blue'"));
    csv("x,y\n1,2\n3,4\n").gives("{ { x = 1, y = 2 }, { x = 3, y = 4 } }");
    csv(",x\n0,5\n").gives("{ { column_1 = 0, x = 5 } }");
    csv("a,b,\nc,d,e\n").gives("{ { a = 'c', b = 'd', column_3 = 'e' } }");
    csv("a,b,c\nd,,\ne,f,g\nh,5,j\nk,l,m\n")
        .gives("{ { a = 'd' }, { a = 'e', b = 'f', c = 'g' }, { a = 'h', b = '5', c = 'j' }, { a = 'k', b = 'l', c = 'm' } }");
    csv("Title\n\nland,1990,2000\nPeru,1,2\n").gives("{ { land = 'Peru', ['1990'] = 1, ['2000'] = 2 } }");
    csv("x,x,x_2\n1,2,3\n").warns("{ { x = 1, x_3 = 2, x_2 = 3 } }", 1, "two columns are named 'x'");
    csv("Oslo,59.9\nLima,-12\n").warns("{ { Oslo = 'Lima', ['59.9'] = -12 } }", 1, "{ header = false }");
    csv("Cities, 2024\n\nx,y\n1,2\n").warns("{ { x = 1, y = 2 } }", 3, "but line 1 could be");
    csv("1,2\n3,4\n").is_damaged(1, "{ header = false }");
    csv("1,,a\n3,4,b\n").with("{ header = false }").gives("{ { 1, nil, 'a' }, { 3, 4, 'b' } }");
    csv("a,b\n1,2\n3,4\n").with("{ header = 2 }").gives("{ { ['1'] = 3, ['2'] = 4 } }");
    csv("\"a\rb\",c\r1,2\r").gives("{ { ['a\\nb'] = 1, c = 2 } }");
    csv("sep=\r\nx,y\r\n1,2\r\n").gives("{ { x = 1, y = 2 } }");
    csv("x y\n1,5 2\n").with("{ separator = ' ', columns = { 'x' } }").gives(&values("1.5"));
}

#[test]
fn damage_is_placed_at_its_line() {
    for end in ["\n", "\r\n", "\r"] {
        let damaged = |text: &str, line: u32, words| csv(text.replace('\n', end)).is_damaged(line, words);
        damaged("Title\n\nx,y,z\n1,2,3\n\n4,5\n6,7,8\n", 6, "has 2 cells, but the table has 3 columns");
        damaged("x,y\n\"a\nb\",2\n3,4,5\n6,7\n", 4, "the row with '5' has 3 cells");
        damaged("x,y\n1,5,2,5\n3,5,4,5\n", 2, "has 4 cells");
        damaged("x;y\n1;2;3\n", 2, "has 3 cells");
        damaged("x,y\n1,2\n3,\"4", 3, "is not closed");
        damaged("x,y\na,1\n\"b,2\nc,3\n\"d\",4\n", 3, "is not closed");
        damaged("\n \n", 1, "empty");
    }
    csv(b"x\na\nS\xe3o\n").is_damaged(3, "{ encoding = \"windows-1252\" }");
    csv(&utf16("x,y\n1,2\n", u16::to_le_bytes)[2..]).is_damaged(1, "not UTF-8");
}

/// The last rows decide how the first are read, and quoted lines lie where the sections are cut.
#[test]
fn a_long_table_is_the_same_on_any_threads() {
    for note in ["plain", "\"a\n1;2;3;4\n1;2;3;4\nb\""] {
        let rows: String = (1..=60_000).map(|row| format!("{row};1.500;{row};{note}\n")).collect();
        let table = format!("n;x;code;note\n{rows}60001;0,5;007;\n");
        for threads in [1, 2, 5] {
            let mut options = patient();
            options.threads = Some(threads);
            let script = "assert(#data == 60001) for n = 1, 60000 do
                same(data[n], { n = n, x = 1500, code = tostring(n), note = data[1].note }) end";
            csv(&table).run(script, options.clone()).unwrap();
            let fault = csv(format!("{table}1;2\n")).run("", options).unwrap_err();
            assert_eq!(fault.line(), Some(table.lines().count() as u32 + 1), "{fault}");
        }
    }
}
