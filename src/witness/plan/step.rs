//! One step of a script, checked against a variant and written out as a TLA+ action.

use std::sync::{Arc, OnceLock};

use base::{Error, Result, Span, counted, did_you_mean};
use tla::{Level, Symbol, SymbolKind};

use super::range::{self, Clause, Shape};
use super::term::not_of_one_state;
use super::{Code, Term, Variant, code};
use crate::witness::script::Call;

pub struct Step {
    pub action: String,
    /// The whole step on one line, with a macro's arguments in place.
    pub text: String,
    /// `\E with : where /\ action /\ next /\ ghosts /\ giving`
    pub term: Term,
    pub parts: Parts,
    /// The same without `next`, where the action implies it. Testing `next` costs as much as taking all its steps.
    direct: Option<Term>,
    possible_arguments: OnceLock<Option<Term>>,
}

pub struct Parts {
    with: Vec<Clause>,
    condition: Option<Clause>,
    /// What binds each `_`, and each argument that depends on the state.
    chosen: Vec<Clause>,
    arguments: Vec<Code>,
    call: Code,
    /// That the arguments are among those of `next`.
    in_range: Vec<Code>,
    giving: Option<Code>,
    span: Span,
}

/// The parts of a step, in the order in which they can refuse it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    With,
    Where,
    Action,
    Next,
    Giving,
}

impl Part {
    pub const ALL: [Self; 5] = [Self::With, Self::Where, Self::Action, Self::Next, Self::Giving];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::With => "with",
            Self::Where => "where",
            Self::Action => "action",
            Self::Next => "next",
            Self::Giving => "giving",
        }
    }
}

impl Step {
    /// What the embedded engine evaluates for [`Self::term`].
    pub fn evaluated(&self) -> &Term {
        self.direct.as_ref().unwrap_or(&self.term)
    }

    /// The set of the tuples of arguments that its `with`, `where` and `_` allow in a state, enabled or not.
    pub fn candidate_arguments(&self, variant: &Variant) -> Result<Term> {
        let tuple = Code::tuple(self.parts.arguments.iter().cloned());
        Term::new(&variant.spec, range::image(&self.parts.clauses(Part::Action), tuple))
    }

    /// The set of the tuples of arguments with which a pair of states is this step. Nothing where it takes none.
    pub fn possible_arguments(&self, variant: &Variant) -> Option<&Term> {
        let Self { parts, .. } = self;
        let make = || {
            let mut clauses = parts.clauses(Part::Giving);
            if !parts.with.is_empty() || !parts.chosen.is_empty() {
                clauses.push(Clause::Guard(Code::all(parts.test())));
            }
            Term::new(&variant.spec, range::image(&clauses, Code::tuple(parts.arguments.iter().cloned()))).ok()
        };
        self.possible_arguments.get_or_init(|| (!parts.arguments.is_empty()).then(make).flatten()).as_ref()
    }

    /// The names that its `with` binds, and the set of the tuples of their values with which a pair of states is this step.
    pub fn picked_values(&self, variant: &Variant) -> Option<(Vec<String>, Term)> {
        let patterns = self
            .parts
            .with
            .iter()
            .filter_map(|clause| if let Clause::Bind { pattern, .. } = clause { Some(pattern) } else { None });
        let patterns: Vec<&Code> = patterns.collect();
        let clauses = [self.parts.clauses(Part::Giving), vec![Clause::Guard(Code::all(self.parts.test()))]].concat();
        let tuples =
            (!patterns.is_empty()).then(|| range::image(&clauses, Code::tuple(patterns.iter().copied().cloned())))?;
        Some((patterns.iter().map(|pattern| pattern.one_line()).collect(), Term::new(&variant.spec, tuples).ok()?))
    }

    /// Whether the script gives each argument as a constant, so that its text says them all.
    pub fn is_explicit(&self) -> bool {
        self.parts.with.is_empty() && self.parts.chosen.is_empty()
    }
}

impl Parts {
    /// The step as far as a part, as the items of a `/\` list.
    pub fn up_to(&self, last: Part, variant: &Variant) -> Vec<Code> {
        self.around(last, self.core(last, variant))
    }

    /// Puts the binders and `where` around something in place of the core.
    pub fn around(&self, last: Part, core: Vec<Code>) -> Vec<Code> {
        let conjuncts = range::conjuncts(&self.clauses(last), core);
        conjuncts.into_iter().map(|conjunct| conjunct.written_at(&self.span)).collect()
    }

    fn core(&self, last: Part, variant: &Variant) -> Vec<Code> {
        let mut core = Vec::new();
        if last >= Part::Action {
            core.push(self.call.clone());
        }
        if last >= Part::Next {
            core.extend(self.in_range.iter().cloned());
            core.extend(variant.every_step().into_iter().filter(|conjunct| conjunct.text() != self.call.text()));
        }
        core.extend(self.giving.iter().filter(|_| last == Part::Giving).cloned());
        core
    }

    /// The core without `next` and the ghosts, which tells a step of this kind from other steps of `next`.
    pub fn test(&self) -> Vec<Code> {
        std::iter::once(&self.call).chain(&self.in_range).chain(&self.giving).cloned().collect()
    }

    /// The core, with what follows the action handed to `rest`.
    pub fn core_with(&self, rest: impl FnOnce(Code) -> Code, variant: &Variant) -> Vec<Code> {
        vec![self.call.clone(), rest(Code::all(self.core(Part::Giving, variant).split_off(1)))]
    }

    /// The core, with the action and `next` taken the other way round: `each_next` must assign the spec's variables.
    pub fn core_after(&self, each_next: Code, variant: &Variant) -> Vec<Code> {
        let mut core = vec![each_next, code![self.call.as_operand(), " = TRUE"]];
        core.extend(
            self.in_range.iter().chain(variant.ghosts.iter().map(|ghost| &ghost.update)).chain(&self.giving).cloned(),
        );
        core
    }

    fn clauses(&self, last: Part) -> Vec<Clause> {
        let condition = self.condition.iter().filter(|_| last >= Part::Where);
        self.with.iter().chain(condition).chain(self.chosen.iter().filter(|_| last >= Part::Action)).cloned().collect()
    }
}

impl Variant {
    pub fn step(&self, call: &Call) -> Result<Step> {
        let parts = self.parts(call, &[])?;
        let term = Term::new(&self.spec, Code::all(parts.up_to(Part::Giving, self)))?;
        if self.spec.level(&term.expr) == Level::Temporal {
            return Err(Error::input("a step cannot have temporal operators").at(&call.span).help("name an action"));
        }
        let (action, text) = (Code::of(&call.action).one_line(), Code::of(&call.span).one_line());
        let direct = self.without_next(&action, &parts).map(|text| Term::new(&self.spec, text)).transpose()?;
        Ok(Step { action, text, term, parts, direct, possible_arguments: OnceLock::new() })
    }

    /// A whole step in which the parameters are free.
    pub fn step_with(&self, call: &Call, parameters: &[Arc<Symbol>]) -> Result<tla::Expr> {
        let parts = self.parts(call, parameters)?;
        let text =
            self.without_next(call.action.text(), &parts).unwrap_or_else(|| Code::all(parts.up_to(Part::Giving, self)));
        self.spec.expression_with(&text.into_span(), parameters)
    }

    fn without_next(&self, action: &str, parts: &Parts) -> Option<Code> {
        let ghosts = self.ghosts.iter().map(|ghost| &ghost.update);
        let core = std::iter::once(&parts.call).chain(&parts.in_range).chain(ghosts).chain(&parts.giving);
        self.implies_next(action).then(|| Code::all(parts.around(Part::Giving, core.cloned().collect())))
    }

    /// True of a pair of states that is a step of this action. A bare name stands for any arguments.
    pub fn recogniser(&self, call: &Call) -> Result<Term> {
        let is_bare = call.arguments.is_empty() && !call.has_clauses();
        if let Some(any) = self.any_step_of(call.action.text()).filter(|_| is_bare) {
            return Term::new(&self.spec, any.written_at(&call.span));
        }
        let arity = self.spec.lookup(call.action.text()).map_or(0, |found| found.symbol.parameters.len());
        let mut call = call.clone();
        if is_bare {
            call.arguments = vec![code!["_"].written_at(&call.span).into_span(); arity];
        }
        let parts = self.parts(&call, &[])?;
        Term::new(&self.spec, Code::all(parts.around(Part::Giving, parts.test())))
    }

    fn parts(&self, call: &Call, parameters: &[Arc<Symbol>]) -> Result<Parts> {
        let symbol = self.action(call)?;
        let mut bound: Vec<Arc<Symbol>> = parameters.to_vec();
        let level = |text: &Span, what: &str, bound: &[Arc<Symbol>]| {
            let level = self.spec.level(&self.spec.expression_with(&Code::of(text).into_span(), bound)?);
            if level > Level::State { Err(not_of_one_state(what, text)) } else { Ok(level) }
        };
        let mut with = Vec::new();
        for binder in &call.with {
            level(&binder.set, "the set of a `with`", &bound)?;
            bound.extend(binder.names.iter().map(|name| Symbol::parameter(name.text(), name)));
            let mut names = binder.names.iter().map(Code::of);
            let pattern = if binder.is_tuple { Code::tuple(names) } else { names.next().unwrap_or_default() };
            with.push(Clause::Bind { pattern, set: Code::of(&binder.set) });
        }
        call.condition.iter().try_for_each(|condition| level(condition, "`where`", &bound).map(drop))?;

        let (mut chosen, mut given) = (Vec::new(), Vec::new());
        for (position, argument) in call.arguments.iter().enumerate() {
            if let Some((name, alias)) = self.value_aliases.iter().find(|(name, _)| **name == *argument.text()) {
                let error = Error::input(format!("`{name}` is both a model value of the cfg and a name of the spec"))
                    .at(argument);
                return Err(error.help(format!("write `{alias}` for the model value, or `({name})` for the spec's")));
            }
            let is_operator = symbol.as_ref().is_some_and(|symbol| symbol.parameters[position] > 0);
            given.push(if argument.text() == "_" {
                None
            } else if is_operator
                || self.is_plain_constant(argument)
                || level(argument, "an argument", &bound)? == Level::Constant
            {
                Some(Code::of(argument))
            } else {
                // Passed by name, it would be read in the next state wherever the action primes it.
                let name = code![self.names.fresh(&format!("arg{}", position + 1))].written_at(argument);
                chosen.push(Clause::Bind {
                    pattern: name.clone(),
                    set: code!["{", Code::of(argument).as_operand(), "}"],
                });
                Some(name)
            });
        }
        let in_range = self.choose_in_range(call, &mut given, &mut chosen)?;
        let arguments: Vec<Code> = given.into_iter().flatten().collect();
        Ok(Parts {
            with,
            condition: call.condition.as_ref().map(|condition| Clause::Guard(Code::of(condition))),
            chosen,
            call: range::applied(Code::of(&call.action), arguments.clone()),
            arguments,
            in_range,
            giving: call.giving.as_ref().map(Code::of),
            span: call.span.clone(),
        })
    }

    fn is_plain_constant(&self, argument: &Span) -> bool {
        let symbol = self.spec.lookup(argument.text()).map(|reference| reference.symbol);
        argument.text().bytes().all(|byte| byte.is_ascii_digit())
            || symbol.is_some_and(|symbol| symbol.kind == SymbolKind::Constant && symbol.parameters.is_empty())
    }

    /// Fills in each `_`, and gives the conditions on the other arguments.
    fn choose_in_range(&self, call: &Call, given: &mut [Option<Code>], chosen: &mut Vec<Clause>) -> Result<Vec<Code>> {
        let range = (!given.is_empty()).then(|| self.range(call.action.text())).flatten();
        let positions = range.as_ref().map_or(&[][..], |range| &range.positions);
        if let Some(open) =
            (0..given.len()).find(|position| given[*position].is_none() && !positions.contains(position))
        {
            let message = format!("what `next` gives `{}` as this argument cannot be read off", call.action.text());
            return Err(Error::input(message).at(&call.arguments[open]).help(r"name it, and add `with x \in S`"));
        }
        let mut bind = |stem: String, set: &Code| {
            let name = code![self.names.fresh(&stem)];
            chosen.push(Clause::Bind { pattern: name.clone(), set: set.clone() });
            name
        };
        let mut conditions = Vec::new();
        match range.as_ref().map(|range| &range.shape) {
            None => {}
            Some(Shape::Independent(sets)) => {
                for (&position, set) in positions.iter().zip(sets) {
                    match &given[position] {
                        Some(argument) => conditions.push(code![argument.as_operand(), r" \in ", set.as_operand()]),
                        None => given[position] = Some(bind(format!("any{}", position + 1), set)),
                    }
                }
            }
            Some(Shape::Tuples(set)) if given.iter().all(Option::is_some) => {
                let tuple = Code::tuple(positions.iter().filter_map(|&position| given[position].clone()));
                conditions.push(code![tuple, r" \in ", set]);
            }
            Some(Shape::Tuples(set)) => {
                let tuple = bind("any".into(), set);
                for (index, &position) in positions.iter().enumerate() {
                    let item = code![tuple, format!("[{}]", index + 1)];
                    match &given[position] {
                        Some(argument) => conditions.push(code![item, " = ", argument.as_operand()]),
                        None => given[position] = Some(item),
                    }
                }
            }
        }
        Ok(conditions)
    }

    /// Nothing for an action of an instance with parameters, which only the parser can resolve.
    fn action(&self, call: &Call) -> Result<Option<Arc<Symbol>>> {
        let name = call.action.text();
        if name.contains('(') {
            return Ok(None);
        }
        let Some(symbol) = self.spec.lookup(name).map(|reference| reference.symbol) else {
            let keywords = crate::witness::script::forms::STATEMENTS.iter().map(|form| form.keyword);
            let nearest = did_you_mean(name, self.sites().iter().map(|site| site.action.as_str())).or_else(|| {
                did_you_mean(
                    name,
                    self.spec.names().map(|name| &**name).chain(self.names.words.macros()).chain(keywords),
                )
            });
            let nearest = if name == "forever" { Some("a `forever` block needs its `end`".into()) } else { nearest };
            let help = nearest.unwrap_or("a step names an action of the spec, a `define` or a macro".into());
            return Err(Error::input(format!("there is no action `{name}`")).at(&call.action).help(help));
        };
        let is_action = symbol.module == self.spec.root().name
            || self
                .spec
                .definition(&symbol)
                .is_some_and(|definition| self.spec.level(&definition.body) >= Level::Action)
            || self.bindings.iter().any(|binding| *binding.name.name == *name)
            || self.sites().iter().any(|site| site.action == name);
        let what = match symbol.kind {
            SymbolKind::Variable => Some("a variable"),
            SymbolKind::Constant if symbol.parameters.is_empty() => Some("a constant"),
            _ => (!is_action).then_some("a predicate or value without primes"),
        };
        if let Some(what) = what {
            let error = Error::input(format!("`{name}` is {what}, not an action")).at(&call.action);
            return Err(error
                .label(&symbol.span, "declared here")
                .help("to check something of this state, write `expect`"));
        }
        if symbol.parameters.len() != call.arguments.len() {
            let message = format!(
                "`{name}` takes {}, not {}",
                counted(symbol.parameters.len(), "argument"),
                call.arguments.len()
            );
            let error = Error::input(message).at(&call.span).label(&symbol.span, "defined here");
            return Err(error.help("give one for each parameter; `_` stands for any that `next` allows"));
        }
        Ok(Some(symbol))
    }
}
