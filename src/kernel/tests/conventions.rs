//! A pass leaves alone the registers that its caller keeps values in, by System V's rules and by Windows'.

use std::arch::asm;
use std::sync::Arc;

use super::expansions::seeded_rows;
use super::runs::machine_levels;
use super::{columns, run_rows, runner};
use crate::kernel::compiled::Compiled;
use crate::kernel::{Builder, Executable, Function, Var};

type Work<'a> = &'a mut dyn FnMut();

extern "sysv64" fn by_system_v(work: &mut Work<'_>) {
    work();
}

extern "win64" fn by_windows(work: &mut Work<'_>) {
    work();
}

#[test]
fn callers_keep_their_registers() {
    let mut b = Builder::default();
    let point = b.load_all(columns().into_iter().take(3));
    let (curl, noise) = (b.call(Function::Curl, &point), b.call(Function::Perlin, &point[..2]));
    b.store_all(columns(), &[curl, noise].concat(), Var::ALWAYS);
    let (executable, rows): (Executable, _) = (Arc::new(Compiled::new(&b.finish())), seeded_rows());
    for mut runner in machine_levels().map(|level| runner(level, true)) {
        let mut work: Work<'_> =
            &mut || assert_eq!(run_rows(&mut runner, &executable, &rows, &[]).len(), rows.len());
        let (mut words, mut numbers) =
            ([1u64, 2, 3, 4, 5, 6], [0.5f64, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5, 8.5, 9.5]);
        let expected = (words, numbers);
        // SAFETY: each call follows its function's convention, and the stack is aligned on entry to a block.
        unsafe {
            asm!(
                "call {function}",
                function = sym by_system_v,
                in("rdi") &raw mut work,
                inout("r12") words[0], inout("r13") words[1], inout("r14") words[2], inout("r15") words[3],
                clobber_abi("sysv64"),
            );
            asm!(
                "sub rsp, 32",
                "call {function}",
                "add rsp, 32",
                function = sym by_windows,
                in("rcx") &raw mut work,
                inout("r12") words[0], inout("r13") words[1], inout("r14") words[2], inout("r15") words[3],
                inout("rsi") words[4], inout("rdi") words[5],
                inout("xmm6") numbers[0], inout("xmm7") numbers[1], inout("xmm8") numbers[2], inout("xmm9") numbers[3],
                inout("xmm10") numbers[4], inout("xmm11") numbers[5], inout("xmm12") numbers[6],
                inout("xmm13") numbers[7], inout("xmm14") numbers[8], inout("xmm15") numbers[9],
                clobber_abi("win64"),
            );
        }
        assert_eq!((words, numbers), expected);
    }
}
