//! Saving a data file reloads, a bad save loses nothing, and saving the script does not read the data again.

use ennead::Effect;

use crate::common::running::Running;
use crate::common::{Folder, particles};
use crate::{attribute, open, patient};

const SCRIPT: &str = "local rows = fx.data('rows.csv')
    fx.emitter { name = 'e', bursts = { { count = 1 } }, init = { lifetime = 1e9 },
      process = function(p) p.size = rows[1].x end }";

fn size(effect: &mut Effect) -> f32 {
    effect.advance(0.05).unwrap();
    attribute(effect, "size")[0][0]
}

/// Until the file's time tells it from any later save.
fn let_it_age() {
    std::thread::sleep(std::time::Duration::from_millis(100));
}

#[test]
fn a_damaged_save_leaves_the_last_good_data() {
    let folder = Folder::empty();
    folder.write("rows.csv", "x,y\n1,0\n");
    let mut effect = open(&folder, SCRIPT, patient()).unwrap().0;
    assert_eq!(size(&mut effect), 1.0);

    folder.write("rows.csv", "x,y\n2,0\n3\n");
    assert_eq!(effect.reload().unwrap_err().line(), Some(3));
    assert_eq!(size(&mut effect), 1.0);
    effect.seek(0.0).unwrap();
    assert_eq!(size(&mut effect), 1.0);

    folder.write("rows.csv", "x,y\n2,0\n");
    assert!(effect.reload().unwrap());
    assert_eq!(size(&mut effect), 2.0);
}

#[test]
fn every_save_is_seen_though_the_length_stays() {
    let folder = Folder::empty();
    folder.write("rows.csv", "x\n0\n");
    let mut effect = open(&folder, SCRIPT, patient()).unwrap().0;
    for x in 1..10 {
        if x % 3 == 0 {
            let_it_age();
            assert!(!effect.reload().unwrap());
        }
        folder.write("rows.csv", format!("x\n{x}\n"));
        assert!(effect.reload().unwrap());
        assert_eq!(size(&mut effect), x as f32);
    }
}

#[test]
fn a_watched_effect_follows_its_data() {
    let folder = Folder::with_script(SCRIPT);
    folder.write("rows.csv", "x\n3\n");
    let running = Running::start(&mut folder.command(&["sim", "main.lua", "--watch", "--every", "0.02"]));
    let await_size = |x: f64| running.state(|state| particles(state, "e").iter().any(|p| p["size"] == x));
    await_size(3.0);
    folder.write("rows.csv", "x\n4\n");
    await_size(4.0);
}

/// Linux counts the bytes that each thread reads.
#[cfg(target_os = "linux")]
#[test]
fn saving_the_script_does_not_read_the_data() {
    let bytes_read = || -> usize {
        let counts = std::fs::read_to_string("/proc/thread-self/io").unwrap();
        counts.lines().find_map(|line| line.strip_prefix("rchar: ")).unwrap().parse().unwrap()
    };
    let (folder, table) = (Folder::empty(), format!("x\n{}", "1.5\n".repeat(50_000)));
    folder.write("rows.csv", &table);
    let_it_age();
    let before = bytes_read();
    let mut effect = open(&folder, SCRIPT, patient()).unwrap().0;
    for factor in [2.0, 3.0, 4.0] {
        folder.write("main.lua", SCRIPT.replace(".x", &format!(".x * {factor}")));
        assert!(effect.reload().unwrap());
        assert_eq!(size(&mut effect), 1.5 * factor);
    }
    assert_eq!((bytes_read() - before) / table.len(), 1);
}
