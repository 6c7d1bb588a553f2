//! The uniform operations: a prelude, and then a segment after each start or end of a loop.

use super::format::{Scalar, Segment};
use super::layout::{Layout, Location};
use crate::kernel::{Function, Op};

impl Layout<'_> {
    /// Gives each uniform its scalar, and returns the values of each segment.
    pub fn write_scalars(&mut self) -> Vec<Vec<usize>> {
        let tape = &mut self.tape;
        let mut results = vec![0; self.nodes.len()];
        let mut late: Vec<Vec<usize>> = Vec::new();
        for (at, node) in self.nodes.iter().enumerate() {
            let result = tape.constants.len() as u32;
            results[at] = result;
            let mut args =
                std::array::from_fn(|nth| node.args.get(nth).map_or(0, |arg| results[arg.index()]));
            let mut outputs = 0;
            match node.op {
                Op::Load(column) => self.places[at] = Some(Location::Column(column)),
                Op::Enter | Op::Repeat(_) => {
                    tape.segments.push(Segment::default());
                    late.push(Vec::new());
                }
                Op::Next => continue,
                _ if !node.uniform => {}
                Op::Constant(bits) => {
                    tape.literals.push(result);
                    tape.constants.push(f64::from_bits(bits));
                }
                Op::Input(index) => {
                    tape.inputs.push((index, result));
                    tape.constants.push(0.0);
                }
                Op::Carried | Op::Exit => tape.constants.push(0.0),
                Op::Output(output) => results[at] = args[0] + u32::from(output),
                Op::Call(_) => {
                    let first = tape.call_args.len() as u32;
                    tape.call_args.extend(
                        node.args.iter().map(|arg| (results[arg.index()], self.nodes[arg.index()].ty)),
                    );
                    (args, outputs) = ([first, tape.call_args.len() as u32, 0], Function::MAX_OUTPUTS);
                }
                Op::Gather(gather) => outputs = gather.outputs().len(),
                _ => outputs = 1,
            }
            if outputs > 0 {
                tape.constants.resize(result as usize + outputs, 0.0);
                let segment = tape.segments.last_mut().filter(|_| node.late);
                let scalars = segment.map_or(&mut tape.prelude, |segment| &mut segment.scalars);
                scalars.push(Scalar { op: node.op, result, args });
            }
            match late.last_mut() {
                _ if !node.uniform => {}
                Some(late) if node.late => {
                    late.push(at);
                    self.places[at] = Some(Location::Late(results[at], node.ty));
                }
                _ => self.places[at] = Some(Location::Uniform(results[at], node.ty)),
            }
        }
        late
    }
}
