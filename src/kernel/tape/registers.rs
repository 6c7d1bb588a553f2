//! Gives each value its place: a register, or the column that it is to be stored in.

use rustc_hash::FxHashMap;

use super::format::{Action, Instruction, Use};
use super::layout::{Layout, Location, Step};
use crate::particles::Column;

impl Layout<'_> {
    /// Has a result go straight to its column if the column's old value is not read after that.
    /// Other stores become copies at the end.
    pub fn place_stores(&mut self, steps: &mut Vec<Step>, stores: &[(Column, usize)]) {
        let mut made = vec![0; self.places.len()];
        let mut last_read: FxHashMap<Column, usize> = FxHashMap::default();
        for (at, step) in steps.iter().enumerate() {
            step.results.iter().for_each(|&result| made[result] = at);
            for &arg in &step.args {
                if let Some(Location::Column(column)) = self.places[arg] {
                    last_read.insert(column, at);
                }
            }
        }
        let may_bail_out = |step: &Step| matches!(step.action, Action::Bailout(_) | Action::Repeat(_));
        let last_bailout = steps.iter().rposition(may_bail_out).unwrap_or(0);
        for &(column, value) in stores {
            self.tape.written.push(column);
            let free_from = last_read.get(&column).copied().unwrap_or(0).max(last_bailout);
            if self.places[value].is_none() && made[value] >= free_from {
                self.places[value] = Some(Location::Column(column));
            } else {
                let results = vec![self.new_value(self.types[value], Some(Location::Column(column)))];
                steps.push(Step { action: Action::Copy, args: vec![value], results });
            }
        }
    }

    pub fn allocate(&mut self, steps: &[Step]) {
        let mut last_use = vec![0; self.places.len()];
        for (at, step) in steps.iter().enumerate() {
            step.args.iter().chain(&step.results).for_each(|&value| last_use[value] = at);
        }
        let class = |value: usize| usize::from(self.types[value].is_double());
        let mut free: [Vec<u32>; 2] = Default::default();
        let mut operands: Vec<Location> = Vec::new();
        let tape = &mut self.tape;
        for (at, step) in steps.iter().enumerate() {
            for (values, is_read) in [(&step.args, true), (&step.results, false)] {
                let used = |&value: &usize| Use {
                    ty: self.types[value],
                    is_read,
                    last_read: last_use[value] as u32,
                };
                tape.uses.extend(values.iter().map(used));
            }
            let mut release = |values: &[usize], places: &[Option<Location>], free: &mut [Vec<u32>; 2]| {
                for &value in values {
                    if let (Some(Location::Register(register)), true) = (places[value], last_use[value] == at)
                    {
                        free[class(value)].push(register);
                        last_use[value] = usize::MAX;
                    }
                }
            };
            match step.action {
                Action::Enter(number) => tape.loops[number as usize].body.start = at + 1,
                Action::Repeat(number) => tape.loops[number as usize].body.end = at + 1,
                // These read all of a block's arguments before they write, so a result may take an
                // argument's register.
                _ => release(&step.args, &self.places, &mut free),
            }
            for &result in &step.results {
                self.places[result].get_or_insert_with(|| {
                    Location::Register(free[class(result)].pop().unwrap_or_else(|| {
                        let register = tape.register_count as u32;
                        tape.register_count += 1 + class(result);
                        register
                    }))
                });
            }
            release(&step.args, &self.places, &mut free);
            release(&step.results, &self.places, &mut free);

            let first = operands.len() as u32;
            operands.extend(step.args.iter().chain(&step.results).filter_map(|&value| self.places[value]));
            tape.instructions.push(Instruction {
                action: step.action,
                first,
                count: operands.len() as u32 - first,
            });
        }
        self.number_places(&operands);
    }

    fn number_places(&mut self, operands: &[Location]) {
        let mut places = operands.to_vec();
        places.sort_unstable();
        places.dedup();
        let tape = &mut self.tape;
        tape.operands
            .extend(operands.iter().map(|operand| places.partition_point(|place| place < operand) as u32));
        for place in places {
            match place {
                Location::Column(column) => tape.columns.push(column),
                Location::Uniform(value, ty) => tape.uniforms.push((value, ty)),
                Location::Late(..) => tape.late_count += 1,
                Location::Register(register) => tape.registers.push(register),
            }
        }
    }
}
