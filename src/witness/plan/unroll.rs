//! A script's steps as one flat list for each branch, with macros and counted loops unrolled.

use std::sync::Arc;

use base::{Error, Limits, Name, Result, Span, counted};
use rustc_hash::FxHashMap;

use super::macros::{Arguments, Common};
use super::names::Names;
use super::rewrite::significant;
use crate::witness::script::{self, Assertion, Call, Explore, Kind, Script, Statement, StatementId, Then};

const DEFAULT_ROUNDS: usize = 100;

/// The shared steps, then those of one branch.
#[derive(Clone, Default)]
pub struct Route {
    pub branch: Option<Name>,
    pub items: Vec<Item>,
    /// The steps and assertions of loops with no rounds.
    pub skipped: Vec<Arc<Place>>,
    statements: usize,
}

#[derive(Clone)]
pub struct Item {
    pub place: Arc<Place>,
    /// The number of the outermost step, macro call, loop or search that this lies in or follows. The start is 0.
    pub statement: usize,
    pub kind: ItemKind,
}

#[derive(Clone)]
pub enum ItemKind {
    Step { call: Call, caption: Option<String> },
    Assertion { only: Vec<Span>, assertion: Assertion },
    Scene(String),
    While { condition: Span, max: usize },
    EndWhile,
    Forever,
    EndForever,
    Seek { goal: Span, within: usize, using: Vec<Call> },
    Explore(Explore),
    Then(Then),
}

/// A written statement, with the macro calls that led to it.
#[derive(Debug)]
pub struct Place {
    pub id: StatementId,
    pub span: Span,
    pub caller: Option<Arc<Place>>,
}

impl Place {
    /// This place, then each macro call around it.
    pub fn call_chain(&self) -> impl Iterator<Item = &Place> {
        std::iter::successors(Some(self), |place| place.caller.as_deref())
    }

    /// The line outside every macro.
    pub fn outermost(&self) -> &Span {
        &self.call_chain().last().unwrap_or(self).span
    }

    /// Adds this place and its calls to an error.
    pub fn blame(&self, error: Error, label: &str) -> Error {
        let on_its_line =
            |span: &Span| span.file.path == self.span.file.path && self.span.range().contains(&span.range().start);
        let is_named = error.labels().iter().any(|label| on_its_line(&label.span));
        let error = if is_named { error } else { error.label(&self.span, label) };
        self.call_chain().skip(1).fold(error, |error, call| error.label(&call.span, "in this macro call"))
    }
}

pub fn routes(script: &Script, names: &[Names], limits: &Limits) -> Result<Vec<Route>> {
    let common = &Common::new(names, limits);
    let macros = macros(script, names)?;
    let mut unroller = Unroller { macros, common, limits, route: Route::default(), work: 0, caption: None };
    unroller.outermost(&script.statements)?;
    let (shared, mut routes) = (unroller.route.clone(), Vec::<Route>::new());
    for statement in &script.statements {
        let Kind::Branch(name) = &statement.kind else { continue };
        if routes.iter().any(|route| route.branch.as_deref() == Some(name.text())) {
            return Err(Error::input(format!("there are two branches `{}`", name.text())).at(name).help("rename one"));
        }
        unroller.spend(shared.items.len() + shared.skipped.len(), &statement.span)?;
        unroller.route = Route { branch: Some(name.text().into()), ..shared.clone() };
        unroller.outermost(&statement.body)?;
        routes.push(std::mem::take(&mut unroller.route));
    }
    Ok(if routes.is_empty() { vec![shared] } else { routes })
}

type Macros<'a> = FxHashMap<&'a str, (&'a Statement, &'a [Span])>;

fn macros<'a>(script: &'a Script, names: &[Names]) -> Result<Macros<'a>> {
    let mut macros = Macros::default();
    for statement in &script.statements {
        let Kind::Macro { name, parameters } = &statement.kind else { continue };
        let clash = |name: &Span, with: &str| {
            Error::input(format!("`{}` clashes with {with}", name.text())).at(name).help("give it another name")
        };
        if script::forms::named(name.text()).is_some() {
            return Err(clash(name, "a statement's keyword"));
        }
        if names.iter().any(|names| names.spec.uses_name(name.text())) {
            return Err(clash(name, "a name of the spec"));
        }
        for (position, parameter) in parameters.iter().enumerate() {
            let of_spec = |names: &Names| {
                names.spec.lookup(parameter.text()).is_some_and(|found| found.symbol.module != names.spec.root().name)
            };
            if names.iter().any(of_spec) {
                return Err(clash(parameter, "a name of the spec"));
            }
            if parameters[..position].iter().any(|earlier| earlier.text() == parameter.text()) {
                return Err(clash(parameter, "another parameter"));
            }
        }
        if let Some((first, _)) = macros.insert(name.text(), (statement, parameters))
            && first.span != statement.span
        {
            return Err(clash(name, "another macro").label(&first.span, "that one"));
        }
    }
    Ok(macros)
}

struct Unroller<'a> {
    macros: Macros<'a>,
    common: &'a Common<'a>,
    limits: &'a Limits,
    route: Route,
    work: usize,
    /// Of a macro call, until a step takes it.
    caption: Option<String>,
}

/// What surrounds a statement.
#[derive(Clone)]
struct Scope<'a> {
    arguments: Arguments<'a>,
    caller: Option<Arc<Place>>,
    calling: Vec<&'a str>,
    depth: usize,
}

impl<'a> Unroller<'a> {
    fn outermost(&mut self, statements: &'a [Statement]) -> Result<()> {
        let scope = Scope { arguments: Arguments::none(self.common), caller: None, calling: Vec::new(), depth: 0 };
        for statement in statements {
            use Kind::*;
            let owns = matches!(
                statement.kind,
                Step(_) | Repeat(_) | For { .. } | While { .. } | Seek { .. } | Explore(_) | Forever
            );
            self.route.statements += usize::from(owns);
            self.block(std::slice::from_ref(statement), &scope)?;
        }
        Ok(())
    }

    fn block(&mut self, statements: &'a [Statement], scope: &Scope<'a>) -> Result<()> {
        for statement in statements {
            let place =
                Arc::new(Place { id: statement.id, span: statement.span.clone(), caller: scope.caller.clone() });
            if scope.depth > self.limits.max_nesting {
                let what = format!("macros and loops nest more than {} deep", self.limits.max_nesting);
                return Err(Error::limit(what, "--max-nesting").at(&statement.span));
            }
            let blame = |error| if statement.body.is_empty() { place.blame(error, "") } else { error };
            self.statement(statement, &place, scope).map_err(blame)?;
        }
        Ok(())
    }

    fn statement(&mut self, statement: &'a Statement, place: &Arc<Place>, scope: &Scope<'a>) -> Result<()> {
        let given = &scope.arguments;
        let deeper = || Scope { depth: scope.depth + 1, ..scope.clone() };
        let kind = match &statement.kind {
            Kind::Declaration(_) | Kind::Variant(_) | Kind::Macro { .. } | Kind::Branch(_) | Kind::Exercise(_) => {
                return Ok(());
            }
            Kind::Step(call) => return self.step(given.call(call)?, statement.caption.as_ref(), place, scope),
            Kind::Repeat(count) => {
                let (count, scope) = (number(&given.text(count)?)?, deeper());
                self.skip_if(count == 0, &statement.body, &scope)?;
                self.afford(count, &statement.span)?;
                return (0..count).try_for_each(|_| self.round(statement, &scope));
            }
            Kind::For { name, items } => {
                let items = self.items(&given.text(items)?)?;
                self.skip_if(items.is_empty(), &statement.body, scope)?;
                return items.into_iter().try_for_each(|item| {
                    self.round(statement, &Scope { arguments: given.clone().with(name, item), ..deeper() })
                });
            }
            Kind::While { condition, max } => {
                let max = max.as_ref().map_or(Ok(DEFAULT_ROUNDS), |max| number(&given.text(max)?))?;
                self.push(place, ItemKind::While { condition: given.text(condition)?, max })?;
                self.block(&statement.body, &deeper())?;
                ItemKind::EndWhile
            }
            Kind::Assertion { only, assertion } => {
                let assertion = match given.assertion(assertion)? {
                    Assertion::Cannot { step, because } => {
                        Assertion::Cannot { step: self.one_step(step, place, scope)?, because }
                    }
                    other => other,
                };
                ItemKind::Assertion { only: only.clone(), assertion }
            }
            Kind::Seek { goal, within, using } => {
                let using =
                    using.iter().map(|call| self.one_step(given.call(call)?, place, scope)).collect::<Result<_>>()?;
                ItemKind::Seek { goal: given.text(goal)?, within: number(&given.text(within)?)?, using }
            }
            Kind::Forever => {
                self.push(place, ItemKind::Forever)?;
                self.block(&statement.body, &deeper())?;
                ItemKind::EndForever
            }
            Kind::Scene(title) => ItemKind::Scene(title.clone()),
            Kind::Explore(explore) => ItemKind::Explore(*explore),
            Kind::Then(then) => ItemKind::Then(then.clone()),
        };
        self.push(place, kind)
    }

    fn round(&mut self, statement: &'a Statement, scope: &Scope<'a>) -> Result<()> {
        let before = self.work;
        self.block(&statement.body, scope)?;
        self.spend(usize::from(self.work == before), &statement.span)
    }

    fn step(&mut self, call: Call, caption: Option<&String>, place: &Arc<Place>, scope: &Scope<'a>) -> Result<()> {
        let caption = match (self.caption.take(), caption) {
            (Some(outer), Some(own)) => Some(format!("{outer}: {own}")),
            (outer, own) => outer.or(own.cloned()),
        };
        let Some((&name, &(definition, parameters))) = self.macros.get_key_value(call.action.text()) else {
            return self.push(place, ItemKind::Step { call, caption });
        };
        let refuse = |message: String, help: &str| {
            Err(Error::input(message).at(&place.span).label(&definition.span, "the macro").help(help))
        };
        if scope.calling.contains(&name) {
            return refuse(format!("the macro `{name}` calls itself"), "a macro is unrolled; to loop, use `while`");
        }
        if call.arguments.len() != parameters.len() {
            let message =
                format!("`{name}` takes {}, not {}", counted(parameters.len(), "argument"), call.arguments.len());
            return refuse(message, "give one for each parameter");
        }
        if call.has_clauses() || call.arguments.iter().any(|argument| argument.text() == "_") {
            let message = "a macro call takes no `with`, `where`, `giving` or `_`".into();
            return refuse(message, "put them on the steps inside the macro");
        }
        let pairs = parameters.iter().zip(call.arguments);
        let arguments = pairs.fold(Arguments::none(self.common), |all, (parameter, given)| all.with(parameter, given));
        let calling = [&scope.calling[..], &[name]].concat();
        self.caption = caption;
        self.round(definition, &Scope { arguments, caller: Some(place.clone()), calling, depth: scope.depth + 1 })?;
        self.caption = None;
        Ok(())
    }

    /// Where one step is wanted, a macro will do if that is all it holds.
    fn one_step(&mut self, call: Call, place: &Arc<Place>, scope: &Scope<'a>) -> Result<Call> {
        let (start, caption) = (self.route.items.len(), self.caption.take());
        self.step(call, None, place, scope)?;
        self.caption = caption;
        match &self.route.items.split_off(start)[..] {
            [Item { kind: ItemKind::Step { call, .. }, .. }] => Ok(call.clone()),
            _ => Err(Error::input("one step is wanted here, and this macro is not one").help("name the action itself")),
        }
    }

    fn items(&self, text: &Span) -> Result<Vec<Span>> {
        if let Some(items) = script::tuple(text) {
            return Ok(items);
        }
        let offset = text.range().start;
        let Some(dots) = significant(text).into_iter().find(|token| matches!(token.text, ".." | "‥")) else {
            let error = Error::input("`for` takes a literal tuple or range").at(text);
            return Err(error.help("write `<<a, b>>` or `1..4`; to decide in each state, use `while`"));
        };
        let low = integer(&text.file.span(offset..offset + dots.start))?;
        let high = integer(&text.file.span(offset + dots.end()..text.range().end))?;
        self.afford(usize::try_from(high - low).unwrap_or(0), text)?;
        Ok((low..=high).map(|item| super::code![item.to_string()].written_at(text).into_span()).collect())
    }

    fn skip_if(&mut self, is_skipped: bool, statements: &[Statement], scope: &Scope) -> Result<()> {
        for Statement { id, span, kind, body, .. } in statements.iter().filter(|_| is_skipped) {
            if matches!(kind, Kind::Step(_) | Kind::Assertion { .. } | Kind::Seek { .. }) {
                self.route.skipped.push(Arc::new(Place { id: *id, span: span.clone(), caller: scope.caller.clone() }));
            }
            self.spend(1, span)?;
            self.skip_if(true, body, scope)?;
        }
        Ok(())
    }

    fn push(&mut self, place: &Arc<Place>, kind: ItemKind) -> Result<()> {
        self.route.items.push(Item { place: place.clone(), statement: self.route.statements, kind });
        self.spend(1, &place.span)
    }

    fn spend(&mut self, work: usize, span: &Span) -> Result<()> {
        self.afford(work, span)?;
        self.work += work;
        Ok(())
    }

    fn afford(&self, work: usize, span: &Span) -> Result<()> {
        if self.work.saturating_add(work) <= self.limits.max_steps {
            return Ok(());
        }
        Err(Error::limit(format!("the script unrolls to more than {} steps", self.limits.max_steps), "--max-steps")
            .at(span))
    }
}

/// A bound of a range. One too large for TLC is cut to a size that is still past every limit.
fn integer(text: &Span) -> Result<i64> {
    let tokens = significant(text);
    let minus = tokens.iter().find(|token| token.text != "(").filter(|token| token.text == "-");
    let digits = text.file.span(text.range().start + minus.map_or(0, |minus| minus.end())..text.range().end);
    let size = number(&digits)?.min(u32::MAX as usize) as i64;
    Ok(if minus.is_some() { -size } else { size })
}

/// A literal, which a macro may have put in brackets. One too large to hold is past every limit.
pub fn number(text: &Span) -> Result<usize> {
    let mut tokens = significant(text).into_iter().filter(|token| !matches!(token.text, "(" | ")"));
    match (tokens.next(), tokens.next()) {
        (Some(digits), None) if digits.text.bytes().all(|byte| byte.is_ascii_digit()) => {
            Ok(digits.text.parse().unwrap_or(usize::MAX))
        }
        _ => {
            let error = Error::input(format!("a whole number is wanted here, not `{}`", text.text().trim())).at(text);
            Err(error.help("write it in digits, here or as a macro's argument"))
        }
    }
}
