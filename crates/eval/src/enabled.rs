//! `ENABLED`. It binds the primed variables of the module that it is written in, before any instance substitutes them.

use base::Result;
use value::CowValue;

use super::act::SuccessorGenerator;
use super::context::{Context, Side};
use super::env::Env;
use super::node::{InstanceVariables, NEXT, Node, Op};
use super::partial::PartialState;

impl Context<'_> {
    #[inline(never)]
    pub fn is_enabled(&self, action: &Node, env: &Env) -> Result<bool> {
        self.can_fill(&self.blank_state(), action, env)
    }

    #[inline(never)]
    pub fn is_enabled_in(&self, instance: InstanceVariables, action: &Node, env: &Env) -> Result<bool> {
        self.can_fill(&self.blank_state().with_instance(instance), action, env)
    }

    fn can_fill(&self, target: &PartialState, action: &Node, env: &Env) -> Result<bool> {
        let context = Context { stops_at_first: true, ..self.between(self.now, Side::Open(target)) };
        SuccessorGenerator::new(&context, target, NEXT).act(action, env, &|| Ok(true))
    }

    /// Where this variable of an instance stands in a state that an `ENABLED` of that instance is filling in.
    pub fn own_place(node: &Node, side: Side) -> Option<usize> {
        let (Op::Substituted(instance, position, _), Side::Open(target)) = (&node.op, side) else { return None };
        target.place_of(*instance, *position)
    }

    #[inline(never)]
    pub fn substituted<'e>(&'e self, node: &'e Node, env: &'e Env<'e>) -> Result<CowValue<'e>> {
        match (&node.op, Self::own_place(node, self.now), self.now) {
            (_, Some(place), Side::Open(target)) => {
                self.note_tentative_read();
                let unread = || node.error(format!("`{}'` is read before it has a value", node.span.text()));
                target.get(place).ok_or_else(unread)
            }
            (Op::Substituted(_, _, inner), ..) => self.eval(inner, env),
            _ => Err(node.not_an_operator()),
        }
    }
}
