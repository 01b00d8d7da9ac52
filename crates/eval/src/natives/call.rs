//! What a native operator sees of its application.

use std::cell::Cell;
use std::cmp::Ordering;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::{Error, Host, Limits, Result, SourceFile};
use smallvec::SmallVec;
use value::{CowValue, Function, Kind, Value};

use crate::context::{Context, shown};
use crate::env::{Env, Slot};
use crate::node::{Builtin, Node, Op};

/// An operator that is written in Rust. The evaluator adds the place of the call to its errors.
pub type Native = fn(&Call) -> Result<Value>;

/// Arguments count from 0, and are evaluated each time that they are asked for.
pub struct Call<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) arguments: &'a [Node],
    pub(super) env: &'a Env<'a>,
    name: &'a str,
    applications: Cell<u32>,
}

/// The members of a listed set, or the items of a sequence.
pub struct Items<'a>(CowValue<'a>);

/// A function, tuple or record.
pub struct Mapping<'a>(CowValue<'a>);

impl<'a> Call<'a> {
    #[inline(never)]
    pub(crate) fn run(
        context: &Context,
        builtin: &Builtin,
        arguments: &[Node],
        node: &Node,
        env: &Env,
    ) -> Result<CowValue<'static>> {
        context.count_work(1);
        let call = Call { context, arguments, env, name: &builtin.name, applications: Cell::new(0) };
        (builtin.run)(&call).map(CowValue::from).map_err(|error| node.on_stack(error))
    }

    pub fn name(&self) -> &str {
        self.name
    }

    pub fn limits(&self) -> &Limits {
        self.context.model.limits()
    }

    pub fn host(&self) -> &dyn Host {
        &**self.context.model.spec().host()
    }

    pub(crate) fn note_data_file(&self, path: PathBuf, file: Option<Arc<SourceFile>>) {
        self.context.model.data_files.lock().insert(path, file);
    }

    /// The folder of the spec that the user wrote.
    pub fn folder(&self) -> &Path {
        let spec = self.context.model.spec();
        let extended = spec.root().extends.iter().filter_map(|name| spec.module(name)).map(|module| &**module);
        let written = [spec.root()].into_iter().chain(extended).find(|module| self.host().is_file(&module.file.path));
        written.and_then(|module| module.file.path.parent()).unwrap_or(Path::new(""))
    }

    #[inline]
    pub(super) fn held(&self, argument: usize) -> Result<CowValue<'a>> {
        self.context.eval(self.node(argument)?, self.env)
    }

    pub fn value(&self, argument: usize) -> Result<Value> {
        self.held(argument).map(CowValue::into_value)
    }

    pub fn truth(&self, argument: usize) -> Result<bool> {
        self.context.truth(self.node(argument)?, self.env)
    }

    pub fn int(&self, argument: usize) -> Result<i32> {
        let value = self.held(argument)?;
        value.as_int().ok_or_else(|| self.wrong("an integer", &value))
    }

    pub fn text(&self, argument: usize) -> Result<&'static str> {
        let value = self.held(argument)?;
        let text = value.atom().filter(|_| value.kind() == Kind::Str);
        text.map(|text| text.text()).ok_or_else(|| self.wrong("a string", &value))
    }

    pub fn set(&self, argument: usize) -> Result<Items<'a>> {
        self.context.listed(self.node(argument)?, self.env).map(Items)
    }

    #[inline]
    pub fn sequence(&self, argument: usize) -> Result<Items<'a>> {
        let value = self.held(argument)?;
        if value.as_tuple().is_some() { Ok(Items(value)) } else { Err(self.wrong("a sequence", &value)) }
    }

    pub fn function(&self, argument: usize) -> Result<Mapping<'a>> {
        let value = self.held(argument)?;
        if value.as_function().is_some() { Ok(Mapping(value)) } else { Err(self.wrong("a function", &value)) }
    }

    /// Applies an argument that is an operator.
    pub fn apply(&self, argument: usize, operands: &[&Value]) -> Result<Value> {
        /// A fold may nest its result once more each time.
        const BETWEEN_CHECKS: u32 = 1024;
        let result = self.inside(argument, operands, |body, env| self.context.value(body, env))?;
        self.applications.set(self.applications.get().wrapping_add(1));
        if self.applications.get().is_multiple_of(BETWEEN_CHECKS) {
            self.context.model.check_parts(&result, "a value")?;
        }
        Ok(result)
    }

    /// Applies an argument that is a predicate.
    pub fn test(&self, argument: usize, operands: &[&Value]) -> Result<bool> {
        self.inside(argument, operands, |body, env| self.context.truth(body, env))
    }

    /// `=`, which refuses unlike values.
    pub fn equal(&self, left: &Value, right: &Value) -> Result<bool> {
        self.context.model.equal(left, right)
    }

    /// TLC's order, in which it enumerates a set.
    pub fn order(&self, left: &Value, right: &Value) -> Ordering {
        self.context.model.tlc_order().order(left, right)
    }

    pub fn ordered<'v>(&self, members: &'v [Value]) -> Vec<&'v Value> {
        self.context.model.ordered(members).into_vec()
    }

    /// Sorts, and refuses unlike members and too many.
    pub fn make_set(&self, mut members: Vec<Value>) -> Result<Value> {
        self.context.model.make_set(&mut members)
    }

    /// Refuses a collection above the limit before it is built, and lets a long loop be stopped.
    #[inline]
    pub fn check_size(&self, size: u64) -> Result<()> {
        self.context.thread.cancellation.poll_after(1 + u32::try_from(size >> 6).unwrap_or(1 << 30))?;
        self.context.model.check_size(size)
    }

    #[cold]
    pub fn wrong(&self, wanted: &str, found: &Value) -> Error {
        Error::input(format!("`{}` needs {wanted}, and got {}", self.name, shown(found)))
    }

    /// A module of the user's may share its name with one that has natives, and differ in its parameters.
    #[inline]
    pub(super) fn node(&self, argument: usize) -> Result<&'a Node> {
        self.arguments.get(argument).ok_or_else(|| self.unknown_version())
    }

    #[cold]
    fn unknown_version(&self) -> Error {
        Error::unsupported(format!("`{}` has other parameters here than the embedded engine knows", self.name))
    }

    #[inline]
    fn inside<T>(
        &self,
        argument: usize,
        operands: &[&Value],
        then: impl FnOnce(&Node, &Env) -> Result<T>,
    ) -> Result<T> {
        let node = self.node(argument)?;
        let operator = match &node.op {
            Op::Lambda(..) => Some((node, self.env)),
            Op::Local(place) => Context::operator(*place, self.env),
            _ => None,
        };
        match operator.map(|(lambda, scope)| (&lambda.op, scope)) {
            Some((Op::Lambda(parameters, body), scope)) if parameters.len() == operands.len() => {
                let slots: SmallVec<[Slot; 2]> = operands.iter().map(|operand| Slot::Value(operand)).collect();
                self.context.deeper(node, 1, || then(body, &scope.inner(&slots)))
            }
            _ => Err(self.unknown_version()),
        }
    }
}

impl Deref for Items<'_> {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        self.0.as_tuple().or_else(|| self.0.as_set()).unwrap_or_default()
    }
}

impl Items<'_> {
    pub fn whole(&self) -> &Value {
        &self.0
    }
}

impl Mapping<'_> {
    #[inline]
    pub fn view(&self) -> Function<'_> {
        self.0.as_function().expect("a mapping is made from a function")
    }

    pub fn whole(&self) -> &Value {
        &self.0
    }
}
