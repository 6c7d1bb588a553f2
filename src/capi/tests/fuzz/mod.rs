//! A seeded fuzzer of sequences of calls. Each status is the one that a model of the stages predicts, and is
//! never a caught panic. All that is lent can be read, and stays as it is for as long as the header says.

mod caller;
mod inputs;
mod lent;
mod model;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::capi::stages::ennead_destroy_stage;
use crate::seeds::seeds;
use caller::{Caller, SUCCEEDS};
use model::Model;

const CALLS: usize = 150;

fn make_calls(caller: &mut Caller) {
    let mut stages = BTreeMap::new();
    for _ in 0..CALLS {
        if stages.is_empty() || (stages.len() < 3 && caller.chance(0.02)) {
            stages.extend(Model::create(caller).map(|model| (model.stage, model)));
            continue;
        }
        let stage = caller.id(&Vec::from_iter(stages.keys().copied()));
        match stages.get_mut(&stage) {
            Some(model) if !caller.chance(0.005) => {
                model.make_a_call(caller);
                model.check();
            }
            Some(_) => stages.remove(&stage).unwrap().destroy(caller),
            None if caller.chance(0.9) => Model::of_no_stage(stage).make_a_call(caller),
            None => _ = caller.expect("destroy_stage", SUCCEEDS, ennead_destroy_stage(stage)),
        }
    }
    stages.into_values().for_each(|model| model.destroy(caller));
}

#[test]
fn sequences_of_calls() {
    let (mut tried, mut outcomes) = (0, BTreeMap::new());
    for seed in seeds(12) {
        let mut caller = Caller::new(seed);
        let outcome = catch_unwind(AssertUnwindSafe(|| make_calls(&mut caller)));
        assert!(outcome.is_ok(), "that was seed {seed}:\n{}", caller.log);
        for (function, is_ok) in caller.outcomes {
            outcomes.entry(function).or_insert([0; 2])[usize::from(is_ok)] += 1;
        }
        tried += 1;
    }
    println!("{tried} sequences; failures and successes: {outcomes:?}");
    let header = include_str!("../../../../include/ennead.h");
    for declaration in header.lines().filter_map(|line| line.strip_prefix("ennead_status ennead_")) {
        let function = declaration.split('(').next().unwrap();
        assert!(
            outcomes.get(function).is_some_and(|[_, successes]| *successes > 0),
            "{function} is not tried"
        );
    }
}
