//! Machine code is on where it can be, changes no output, and asks the system for nothing that it should not.

use crate::common::{Folder, Json, Outcome};

/// Its `a` is NaN for half of the particles, by two ways that give NaNs of opposite signs.
const SCRIPT: &str = "fx.emitter {
    bursts = { { count = 9000 } }, rate = 5000, attributes = { a = 0 },
    init = { lifetime = { 0.1, 1 }, shape.sphere { speed = 2 } },
    process = function(p, dt)
      p.velocity += noise.curl(p.position) * dt
      p.a = math.sqrt(p.position.x) + math.log(p.position.x)
    end }";
const SIM: [&str; 4] = ["sim", "main.lua", "--time", "0.3"];
const CHECK: [&str; 4] = ["check", "main.lua", "--time", "0"];

fn backend_and_reason(report: &Json) -> (&str, Option<&str>) {
    (report[0]["hooks"][0]["backend"].as_str().unwrap(), report[0]["why_no_machine_code"].as_str())
}

#[test]
fn no_jit_runs_the_tape_and_gives_the_same_files() {
    let folder = Folder::with_script(SCRIPT);
    let run = |args: &[&[&str]]| -> Outcome { folder.run(&args.concat()).success() };
    let why = "machine code is turned off (--no-jit)";
    assert_eq!(backend_and_reason(&run(&[&CHECK, &["--json", "--no-jit"]]).json()), ("tape", Some(why)));
    assert!(run(&[&CHECK, &["--no-jit"]]).stdout.contains(why));
    for name in ["out.json", "out.csv", "out.ply"] {
        let [machine, tape] = [&[][..], &["--no-jit"]].map(|flags| {
            run(&[&SIM, &["--out", name], flags]);
            std::fs::read(folder.path(name)).unwrap()
        });
        assert!(machine.len() > 10_000 && machine == tape, "{name}");
    }
}

#[cfg(not(target_arch = "x86_64"))]
#[test]
fn another_processor_gets_the_tape_and_is_told_why() {
    let report = Folder::with_script(SCRIPT).run(&[&CHECK[..], &["--json"]].concat()).json();
    assert_eq!(
        backend_and_reason(&report),
        ("tape", Some("machine code needs an x86-64 processor with AVX2"))
    );
}

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod under_a_strict_system {
    use std::os::unix::process::CommandExt;

    use libc::{
        BPF_ABS, BPF_ALU, BPF_AND, BPF_JEQ, BPF_JMP, BPF_LD, BPF_RET, BPF_W, PROT_EXEC, PROT_WRITE, c_long,
    };

    use super::*;

    /// Runs the command in a process where `calls` end in `verdict` if they ask for all of `protection`.
    fn run(args: &[&str], calls: [c_long; 2], protection: i32, verdict: u32) -> Outcome {
        let step = |code: u32, k: u32, [jt, jf]: [u8; 2]| libc::sock_filter { code: code as u16, jt, jf, k };
        let load = |offset: usize| step(BPF_LD | BPF_W | BPF_ABS, offset as u32, [0, 0]);
        let mut filter = [
            load(std::mem::offset_of!(libc::seccomp_data, nr)),
            step(BPF_JMP | BPF_JEQ, calls[0] as u32, [1, 0]),
            step(BPF_JMP | BPF_JEQ, calls[1] as u32, [0, 4]),
            load(std::mem::offset_of!(libc::seccomp_data, args) + 2 * size_of::<u64>()),
            step(BPF_ALU | BPF_AND, protection as u32, [0, 0]),
            step(BPF_JMP | BPF_JEQ, protection as u32, [0, 1]),
            step(BPF_RET, verdict, [0, 0]),
            step(BPF_RET, libc::SECCOMP_RET_ALLOW, [0, 0]),
        ];
        let restrict = move || {
            let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
            // SAFETY: the arguments are those that these two options take.
            let failed = unsafe {
                libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
                    | libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &program)
            };
            if failed == 0 { Ok(()) } else { Err(std::io::Error::last_os_error()) }
        };
        let folder = Folder::with_script(SCRIPT);
        let mut command = folder.command(args);
        // SAFETY: the closure makes only system calls.
        Outcome::of(unsafe { command.pre_exec(restrict) }).success()
    }

    #[test]
    fn no_page_is_ever_both_writable_and_executable() {
        let args = ["check", "main.lua", "--time", "0.1", "--json"];
        let report = run(
            &args,
            [libc::SYS_mmap, libc::SYS_mprotect],
            PROT_WRITE | PROT_EXEC,
            libc::SECCOMP_RET_KILL_PROCESS,
        );
        assert_eq!(backend_and_reason(&report.json()), ("machine", None));
    }

    #[test]
    fn where_executable_pages_are_refused_the_tape_runs_and_check_says_why() {
        let refusing = |args: &[&str]| {
            run(args, [libc::SYS_mprotect; 2], PROT_EXEC, libc::SECCOMP_RET_ERRNO | libc::EACCES as u32)
        };
        let report = refusing(&[&CHECK[..], &["--json"]].concat()).json();
        let (backend, why) = backend_and_reason(&report);
        assert!(
            backend == "tape" && why.unwrap().starts_with("this system refuses executable memory"),
            "{report}"
        );
        assert!(refusing(&SIM).stdout == Folder::with_script(SCRIPT).run(&SIM).success().stdout);
    }
}
