//! Data comes only from where the manual says, and within the limits.

use ennead::{Fault, FaultKind, Options};

use crate::common::Folder;
use crate::{Sample, csv, file, open, patient};

#[test]
fn data_lies_under_the_scripts_folder_or_an_allowed_one() {
    let (folder, outside) = (Folder::empty(), Folder::empty());
    let path = outside.write("a.csv", "x\n1\n");
    folder.write("lib/b.csv", "x\n1\n");
    folder.write("lib/b.lua", "return fx.data(fx.path('b.csv'))");
    open(&folder, "assert(require('lib.b')[1].x == 1)", patient()).unwrap();

    let sibling = format!("../{}", outside.root().file_name().unwrap().display());
    let paths = [path.display().to_string(), format!("{sibling}/a.csv"), format!("{sibling}/none.csv")];
    #[cfg(unix)]
    std::os::unix::fs::symlink(&path, folder.path("link.csv")).unwrap();
    for path in paths.into_iter().chain(cfg!(unix).then(|| "link.csv".to_owned())) {
        let script = format!("assert(fx.data([[{path}]])[1].x == 1)");
        let fault = open(&folder, &script, patient()).err().unwrap();
        assert!(
            fault.message().contains("outside the script's folder (where data must lie); --allow"),
            "{fault}"
        );
        let mut options = patient();
        options.allow = vec![outside.root().to_owned()];
        assert_eq!(open(&folder, &script, options).is_ok(), !path.ends_with("none.csv"));
    }
}

#[track_caller]
fn assert_past_limit(fault: Fault, words: &str) {
    assert!(fault.kind() == FaultKind::Limit && fault.message().contains(words), "{fault}");
}

#[test]
fn the_fixed_limits_hold() {
    let wide =
        |columns: usize| csv(format!("{}\n{}", vec!["x"; columns].join(","), vec!["1"; columns].join(",")));
    wide(4096).run("assert(data[1].x_4096 == 1)", patient()).unwrap();
    assert_past_limit(wide(4097).fault(), "too many columns");
    assert_past_limit(csv(format!("x\n{}\n", "a".repeat((1 << 20) + 1))).fault(), "1 MiB");
    let cell = |lines: usize| csv(format!("x\n\"{}\"\n", format!("{}\n", "a".repeat(1023)).repeat(lines)));
    cell(4095).run("assert(#data[1].x == 4095 * 1024 - 1)", patient()).unwrap();
    cell(4096).is_damaged(2, "4 MiB, the limit for a row");
    csv(format!("x\n1{}2", "\n".repeat(5 << 20))).gives("{ { x = 1 }, { x = 2 } }");
    let header =
        "ply\nformat ascii 1.0\nelement vertex 16000001\nproperty int x\nproperty int y\nend_header\n";
    assert_past_limit(file("a.ply", header).fault(), "too many records");

    let folder = Folder::empty();
    std::fs::File::create(folder.path("a.csv")).unwrap().set_len((512 << 20) + 1).unwrap();
    assert_past_limit(open(&folder, "fx.data('a.csv')", patient()).err().unwrap(), "512 MiB");
}

fn limited(memory_mib: usize, data_mib: usize) -> Options {
    let mut options = patient();
    (options.limits.memory_mib, options.limits.data_mib) = (memory_mib, data_mib);
    options
}

/// At 328 bytes each, these take 32 MiB.
fn many_records() -> Sample {
    csv(format!("a,b,c,d,e,f,g,h\n{}", "1,2,3,4,5,6,7,8\n".repeat(100_000)))
}

#[test]
fn data_counts_against_both_memories() {
    many_records().run("", limited(36, 10)).unwrap();
    assert_past_limit(many_records().run("", limited(28, 10)).unwrap_err(), "100000 records");
    assert_past_limit(many_records().run("", limited(36, 4)).unwrap_err(), "--max-data");
    many_records().with("{ columns = { 'a' } }").run("", limited(14, 4)).unwrap();

    let json = file("a.json", format!("[{}0]", "[1,2],".repeat(200_000)));
    assert_past_limit(json.run("", limited(8, 100)).unwrap_err(), "--max-memory");
    assert_past_limit(json.run("", limited(100, 3)).unwrap_err(), "--max-data");
}

#[test]
fn garbage_is_collected_in_the_room_that_data_leaves() {
    let script = "for n = 1, 2e6 do local garbage = { n, n } end assert(data[100000].h == 8)";
    many_records().run(script, limited(42, 100)).unwrap();
}

#[test]
fn reading_ends_at_the_time_limit() {
    let mut options = patient();
    options.limits.seconds = 0.02;
    let fault = csv(format!("x\n{}", "(1 234 kg)\n".repeat(2_000_000))).run("", options).unwrap_err();
    assert_past_limit(fault, "--max-seconds");
}
