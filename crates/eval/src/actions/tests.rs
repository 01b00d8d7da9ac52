use std::ops::ControlFlow;

use base::{Limits, SourceFile};
use tla::{CallSite, Config, Loader};
use value::{State, Value};

use super::{Actions, Selection};
use crate::{At, Evaluator, Formula, Model};

const SPEC: &str = r"---- MODULE M ----
EXTENDS Integers
VARIABLES x, y
Set(v) == x' = v
Add(i, j) == i < j /\ Set(x + i + j)
Reset == Set(0)
Halve == Set(x \div 2)
Own(i) == IF i = 1 THEN Reset ELSE CASE i = 2 -> x' \in {7, 8} [] OTHER -> FALSE
Next == /\ y' \in {y + 1}
        /\ \/ \E i, j \in 1..3 : Add(i, j)
           \/ \E i \in 1..3 : LET k == i IN Own(k)
====";

/// The module's `Next`, with its call sites, its table of actions and an evaluator.
fn compiled(module: &str, cfg: &str) -> (Formula, Vec<CallSite>, Actions, Evaluator) {
    let spec = Loader::new(system::host(), Limits::DEFAULT).load(SourceFile::new("M.tla", module), &[]).unwrap();
    let config = Config::parse(&SourceFile::new("M.cfg", cfg), &Limits::DEFAULT).unwrap();
    let model = Model::new(spec.clone(), &config.bindings, Limits::DEFAULT).unwrap();
    let expr = spec.expression(&SourceFile::new("test", "Next").whole()).unwrap();
    let (next, sites) = (model.compile(&expr).unwrap(), spec.call_sites(&expr, &config.bindings));
    let (actions, evaluator) = (Actions::new(&next, &sites), Evaluator::new(&model));
    (next, sites, actions, evaluator)
}

#[test]
fn labelled_successors_are_the_plain_ones_and_a_selection_takes_some() {
    let (next, sites, actions, mut evaluator) = compiled(SPEC, "CONSTANT Reset <- Halve");
    let start = State::new(vec![Value::int(10), Value::int(0)]);

    let (mut labels, mut states) = (Vec::new(), Vec::new());
    let mut visit = |calls: &[super::ActionCall], state| {
        let written = calls.iter().map(|call| {
            let arguments: Vec<_> = call.arguments.iter().flatten().map(Value::to_string).collect();
            format!("{}({})", sites[call.site].action, arguments.join(","))
        });
        labels.push(written.collect::<Vec<_>>().join(" "));
        states.push(state);
        ControlFlow::Continue(())
    };
    evaluator.each_labelled_successor(&actions, At::state(&start), &mut visit).unwrap();
    assert_eq!(states, evaluator.successors(&next, At::state(&start)).unwrap());
    let expected = [
        "Next() Add(1,2) Set(13)",
        "Next() Add(1,3) Set(14)",
        "Next() Add(2,3) Set(15)",
        "Next() Own(1) Reset() Halve() Set(5)",
        "Next() Own(2)",
        "Next() Own(2)",
    ];
    assert_eq!(labels, expected);

    let names: Vec<_> = actions.alternatives().iter().map(|alternative| alternative.span.text()).collect();
    assert_eq!(names, ["Add(i, j)", "Own(k)", "Own(k)", "Own(k)"]);
    let may_bind = |_, value: &Value| *value != Value::int(2);
    let selection =
        Selection { ranks: &[0, u32::MAX, 1, 1], shuffle: Some(1), is_reversed: false, may_bind: &may_bind };
    let mut taken = Vec::new();
    let mut visit = |alternative, bound: &[Value], _| {
        taken.push((alternative, bound.to_vec()));
        u32::MAX
    };
    evaluator.each_selected_successor(&actions, At::state(&start), selection, &mut visit).unwrap();
    assert_eq!(taken, [(0, vec![Value::int(1), Value::int(3)])]);
}

#[test]
fn testing_guards_before_a_loop_loses_no_successor() {
    const GUARDED: &str = r"---- MODULE M ----
EXTENDS Integers
VARIABLES x, y
Send(i, j) == x = i /\ y # j /\ x' = j /\ y' = i
Swapped(i, j) == Send(j, i)
Next == \/ \E i, j \in 0..2 : Send(i, j)
        \/ \E i \in 0..2 : \E j \in 0..2 : y > 0 /\ Swapped(i, j)
        \/ \E i \in 0..2 : LET k == i IN k = x /\ x' = 3 /\ y' = k
        \/ \E i \in 0..2 : (\E k \in {y} : k = i) /\ x' = 4 /\ y' = i
        \/ \E i \in 0..2 : [<<0>> EXCEPT ![1] = @ + i] = <<x>> /\ x' = 5 /\ y' = i
        \/ \E i \in 0..2 : i < x /\ 2 \div x = 1 /\ x' = 6 /\ y' = i
        \/ \E <<i, j>> \in {<<0, 1>>, <<2, 2>>} : y = j /\ x' = 7 /\ y' = i
====";
    let (next, _, actions, mut evaluator) = compiled(GUARDED, "");
    let ranks = vec![0; actions.alternatives().len()];
    for (x, y) in (0..3).flat_map(|x| (0..3).map(move |y| (x, y))) {
        let start = State::new(vec![Value::int(x), Value::int(y)]);
        let selection = Selection { ranks: &ranks, shuffle: None, is_reversed: false, may_bind: &|_, _| true };
        let mut selected = Vec::new();
        let mut visit = |_, _: &[Value], state| {
            selected.push(state);
            u32::MAX
        };
        evaluator.each_selected_successor(&actions, At::state(&start), selection, &mut visit).unwrap();
        assert_eq!(selected, evaluator.successors(&next, At::state(&start)).unwrap(), "from {x}, {y}");
    }
}
