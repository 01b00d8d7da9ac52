//! The ways in which an action assigns its variables, recorded once and played back wherever it reads the same values.

use std::cell::{Cell, RefCell};

use base::Result;
use value::{Kind, Value, ValueBuilder};

use super::act::{SuccessorGenerator, Then};
use super::env::Env;
use super::memo::{Lookup, Question, Site};
use super::node::Node;
use super::sets::Values;

/// An action with a longer record than this is not remembered.
const LONGEST_RECORD: usize = 256;

impl SuccessorGenerator<'_> {
    /// For an action that starts from a blank next state.
    ///
    /// The record holds, for each way, the set of the variables that are assigned, the set of those that are changed,
    /// and the values of the latter.
    #[inline(never)]
    pub fn act_remembered(&self, site: &Site, node: &Node, env: &Env, then: Then) -> Result<bool> {
        let cx = self.context;
        let mut vacancy = match cx.look_up(site, Question::Outcomes, env) {
            Lookup::Hit(record) => return self.play_back(record.as_tuple().unwrap_or_default(), then),
            Lookup::Miss(vacancy) => vacancy,
            Lookup::Skipped => {
                cx.note_run(site, env);
                return self.act_afresh(node, env, then);
            }
        };
        let read = site.reads.get().map_or(&[][..], |reads| &reads.variables);
        let (record, later_work) = (RefCell::new(Values::new()), Cell::new(0));
        let stopped = self.act_afresh(node, env, &|| {
            self.write_down(read, &mut record.borrow_mut());
            let before = cx.thread.work.get();
            then().inspect(|_| later_work.set(later_work.get() + cx.thread.work.get() - before))
        })?;
        let mut record = record.into_inner();
        if !stopped && record.len() <= LONGEST_RECORD {
            vacancy.work += later_work.get();
            cx.store(site, vacancy, &ValueBuilder::filled(Kind::Tuple, record.drain(..)).finish());
        }
        Ok(stopped)
    }

    /// A variable that the action does not read can only have been left as it is.
    fn write_down(&self, read: &[usize], record: &mut Values) {
        if record.len() > LONGEST_RECORD {
            return;
        }
        let (start, mut changed) = (record.len(), 0u32);
        record.extend([Value::int(self.target.assigned_set() as i32), Value::FALSE]);
        for &variable in read {
            if let Some(value) = self.target.own_value(variable) {
                changed |= 1 << variable;
                record.push(value);
            }
        }
        record[start + 1] = Value::int(changed as i32);
    }

    fn play_back(&self, mut record: &[Value], then: Then) -> Result<bool> {
        while let [assigned, changed, rest @ ..] = record {
            let [assigned, changed] = [assigned, changed].map(|set| u64::from(set.as_int().unwrap_or(0) as u32));
            let values;
            (values, record) = rest.split_at(changed.count_ones() as usize);
            self.target.assign_set(assigned, changed, values);
            let stopped = self.counting_assignment(then);
            self.target.retract_set(assigned, changed);
            if stopped? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
