//! Works out a tape's uniform operations, in f64.

use super::gather::{Gathered, Payload};
use super::inputs::heap;
use super::program::{evaluate, evaluate_call};
use super::tape::{Scalar, Tape};
use super::{Inputs, Op};

/// `scalars` are the tape's own, as earlier steps with the same `inputs` left them.
#[inline]
pub(super) fn run_scalars(
    tape: &Tape,
    steps: &[Scalar],
    scalars: &mut [f64],
    inputs: &Inputs,
    found: &mut Gathered,
) {
    for step in steps {
        let (result, [a, b, c]) = (step.result as usize, step.args.map(|at| at as usize));
        match step.op {
            Op::Call(function) => {
                let args = tape.call_args[a..b].iter().map(|&(at, ty)| (ty, scalars[at as usize]));
                let outputs = evaluate_call(function, args);
                scalars[result..][..outputs.len()].copy_from_slice(&outputs);
            }
            Op::Gather(gather) => {
                let Some(heap) = heap(&inputs.resources) else { continue };
                // SAFETY: the builder makes a handle only as none, from a root, whose maker vouches for it,
                // or by a gather from one of those.
                unsafe { heap.gather(gather, &[scalars[a].to_bits()], &[scalars[b].to_bits()], found) };
                scalars[result] = found.kinds[0].into();
                if let Payload::Number(_) | Payload::Handle = gather.payload {
                    scalars[result + 1] = f64::from_bits(found.words[0]);
                } else {
                    let components = &mut scalars[result + 1..result + gather.outputs().len()];
                    components.iter_mut().zip(&found.components).for_each(|(to, from)| *to = from[0].into());
                }
            }
            op => scalars[result] = evaluate(op, &[scalars[a], scalars[b], scalars[c]], inputs),
        }
    }
}
