//! Local names at run time. Frames live on the call stack, so binding a name allocates nothing.

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;
use value::Value;

use super::node::{Node, Place};

pub struct Env<'a> {
    pub slots: &'a [Slot<'a>],
    pub parent: Option<&'a Env<'a>>,
}

pub enum Slot<'a> {
    Value(&'a Value),
    Lazy(Thunk<'a>),
}

/// An argument or a `LET` definition. It stays an expression because it may be primed, assigned or never needed.
pub struct Thunk<'a> {
    pub node: &'a Node,
    /// Absent in a `LET`, whose definitions see their own frame.
    pub env: Option<&'a Env<'a>>,
    /// The context that the caches are true in.
    pub context: usize,
    /// How many variables had been assigned when the frame was made. Those outlast it.
    pub assigned: u32,
    pub value: OnceCell<Value>,
    /// Where a function has been applied so far.
    pub points: OnceCell<Box<Points>>,
}

/// A point that is still being computed has no value.
pub type Points = RefCell<FxHashMap<Value, Option<Value>>>;

impl<'a> Env<'a> {
    #[inline(always)]
    pub fn inner(&'a self, slots: &'a [Slot<'a>]) -> Self {
        Self { slots, parent: Some(self) }
    }

    /// The slot, and the frame that holds it.
    #[inline(always)]
    pub fn find(&'a self, place: Place) -> (&'a Slot<'a>, &'a Env<'a>) {
        let mut frame = self;
        for _ in 0..place.up {
            frame = frame.parent.unwrap_or(frame);
        }
        (&frame.slots[place.index as usize], frame)
    }
}
