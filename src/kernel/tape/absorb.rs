//! Merges neighbouring arithmetic into one loop, which saves a pass over the batch. Every operation
//! is still rounded on its own.

use super::format::{Action, Formula};
use super::layout::Step;

/// Merges into a step the one that makes its argument, if nothing else uses that.
pub(super) fn absorb(step: &mut Step, earlier: &mut [Option<Step>], uses: &[u32]) {
    use Formula::*;
    let Action::Formula(own) = step.action else { return };
    for side in (0..step.args.len()).rev() {
        let arg = step.args[side];
        let maker = earlier[arg].as_ref().filter(|_| uses[arg] == 1).map(|maker| maker.action);
        let Some(Action::Formula(maker)) = maker else { continue };
        step.action = Action::Formula(match (own, side, maker) {
            (Add, _, Multiply) => MultiplyAdd,
            (Subtract, 0, Multiply) => MultiplySubtract,
            (Subtract, _, Multiply) => SubtractProduct,
            (Multiply, _, Add) => AddMultiply,
            (Multiply, _, Subtract) => SubtractMultiply,
            (Multiply, _, Multiply) => MultiplyTwice,
            (Multiply, _, MultiplyAdd) => MultiplyAddMultiply,
            (Multiply, _, MultiplySubtract) => MultiplySubtractMultiply,
            (MultiplyAdd, 2, Multiply) => AddProducts,
            _ => continue,
        });
        step.args.remove(side);
        step.args.splice(..0, earlier[arg].take().into_iter().flat_map(|maker| maker.args));
        return absorb(step, earlier, uses);
    }
}
