//! Writes a term as one line of TLA+ that means the same in the root's scope, and can stand as any operand.

use std::sync::Arc;

use base::Name;
use rustc_hash::FxHashMap;

use super::MOST_VISITS;
use super::overrides::Overrides;
use super::term::{Call, Context, Frame, Local, Reduced, Term};
use crate::operators::{self, Fixity};
use crate::resolve::Meaning;
use crate::tokens::is_name;
use crate::{Binary, Binder, Definition, Expr, ExprKind, Hop, Pattern, Reference, Spec, Symbol, SymbolKind, Unary};

pub struct Printer<'a> {
    pub spec: &'a Spec,
    pub overrides: Overrides<'a>,
    /// How many bound names have been made from each written one.
    made: FxHashMap<String, usize>,
    /// The bound names written since this was last cleared.
    pub mentioned: Vec<String>,
    /// The innermost update being written.
    update: usize,
    visits: usize,
    depth: usize,
}

impl<'a> Printer<'a> {
    pub fn new(spec: &'a Spec, overrides: Overrides<'a>) -> Self {
        Self { spec, overrides, made: FxHashMap::default(), mentioned: Vec::new(), update: 0, visits: 0, depth: 0 }
    }

    /// None if the root cannot say it, or only at unreasonable length.
    pub fn term(&mut self, term: &Term) -> Option<String> {
        self.reduced(term.reduce())
    }

    /// Gives a binder's names fresh ones. Returns its pattern as text, and the context with them.
    pub fn pattern(&mut self, pattern: &Pattern, context: &Context) -> (String, Context) {
        let (names, context) = self.rename(pattern.symbols(), context);
        let names = names.join(", ");
        (if matches!(pattern, Pattern::Tuple(_)) { format!("<<{names}>>") } else { names }, context)
    }

    pub fn binders(&mut self, binders: &[Binder], outer: &Context) -> Option<(String, Context)> {
        let (mut texts, mut context) = (Vec::new(), outer.clone());
        for Binder { pattern, set } in binders {
            let text;
            (text, context) = self.pattern(pattern, &context);
            texts.push(match set {
                Some(set) => format!("{text} \\in {}", self.term(&outer.term(set))?),
                None => text,
            });
        }
        Some((texts.join(", "), context))
    }

    /// The name by which the root calls the same thing, such as `Op` or `I(a)!Op`.
    pub fn name(&mut self, call: &Call) -> Option<String> {
        let symbol = &call.reference.symbol;
        if symbol.kind != SymbolKind::Definition {
            let declared = self.spec.root().scope.get(&symbol.name)?.meaning.declaration()?;
            return (declared.id == symbol.id).then(|| symbol.name.to_string());
        }
        let inside = call.inside();
        let mut frames: Vec<_> = inside.frames().collect();
        frames.reverse();
        let (around, own) = frames.split_at(frames.len() - call.reference.through.len());
        let plain = around.iter().all(|frame| frame.changes_nothing());
        let anywhere = self.is_self_contained(symbol).then_some(&[][..]);
        let ways = [anywhere, plain.then_some(own), Some(&frames[..])];
        let frames = ways.into_iter().flatten().find(|frames| self.leads_to(frames, call))?;
        let mut text = String::new();
        for frame in frames {
            if let Some(name) = &frame.instance.name {
                text += &self.applied(name, &frame.arguments)?;
                text.push('!');
            }
        }
        Some(text + &symbol.name)
    }

    /// Whether no instance can change what the symbol means.
    fn is_self_contained(&self, symbol: &Symbol) -> bool {
        let module = self.spec.module(&symbol.module);
        module.is_some_and(|module| module.self_contained)
    }

    /// Whether the names of these instances, then that of the call, mean in the root what the call means.
    fn leads_to(&self, frames: &[&Frame], call: &Call) -> bool {
        let symbol = &call.reference.symbol;
        let mut names = frames.iter().filter_map(|frame| frame.instance.name.as_ref()).chain([&symbol.name]);
        let mut meaning = names.next().and_then(|name| self.spec.root().scope.get(name)).map(|entry| &entry.meaning);
        let mut through = Vec::new();
        while let Some(Meaning::Instance { through: before, instance, module }) = meaning {
            through.extend(before.iter().cloned().chain([Hop { instance: instance.clone(), arguments: Vec::new() }]));
            meaning = names.next().and_then(|name| module.instantiated(name));
        }
        let Some(Meaning::Symbol(found)) = meaning.filter(|_| names.next().is_none()) else { return false };
        through.extend(found.through.iter().cloned());
        let replaced = |through| self.overrides.through(symbol, through).map(std::ptr::from_ref);
        let same_way = through.iter().map(|hop| hop.instance.id).eq(frames.iter().map(|frame| frame.instance.id));
        found.symbol.id == symbol.id
            && (same_way || self.is_self_contained(symbol))
            && replaced(&through) == replaced(&call.reference.through)
    }

    fn reduced(&mut self, reduced: Reduced) -> Option<String> {
        self.visits = if self.depth == 0 { 0 } else { self.visits + 1 };
        if self.visits > MOST_VISITS || self.depth > self.spec.limits.max_nesting {
            return None;
        }
        self.depth += 1;
        let text = match reduced {
            Reduced::Call(call) => self.call(&call),
            Reduced::Other(Term { expr, context }) => self.form(&expr, &context),
        };
        self.depth -= 1;
        text
    }

    fn call(&mut self, call: &Call) -> Option<String> {
        let Call { reference: Reference { symbol, through }, arguments, context } = call;
        if let (Some(Local::Named(name)), []) = (context.local(symbol.id), &through[..]) {
            self.mentioned.push(name.clone());
            return self.applied(name, arguments);
        }
        if arguments.len() < symbol.parameters.len() {
            return self.name(call).filter(|name| !name.contains('(')).or_else(|| self.lambda(call));
        }
        if let Some(name) = self.name(call) {
            return self.applied(&name, arguments);
        }
        if let Some(replaced) = self.overrides.of(&call.reference) {
            let redirected = call.redirected(replaced.by()?);
            return self.reduced(Reduced::Call(redirected));
        }
        let definition = call.definition(self.spec)?;
        if symbol.kind == SymbolKind::Definition && !definition.local && self.is_self_contained(symbol) {
            // Not unfolded, since TLC may have an implementation of its own for it.
            let instance = self.fresh(&symbol.module);
            let applied = self.applied(&format!("{instance}!{}", symbol.name), arguments)?;
            return Some(format!("(LET {instance} == INSTANCE {} IN {applied})", symbol.module));
        }
        if definition.recursive { self.recursion(call, &definition) } else { self.term(&call.body(&definition)) }
    }

    fn lambda(&mut self, call: &Call) -> Option<String> {
        let Symbol { parameters, span, .. } = &*call.reference.symbol;
        let parameters: Vec<_> = parameters.iter().map(|_| Symbol::parameter("x", span)).collect();
        let (names, context) = self.rename(&parameters, &call.context);
        let named = |symbol| ExprKind::Apply(Reference { through: Vec::new(), symbol }, Vec::new());
        let arguments =
            parameters.into_iter().map(|each| context.term(&Expr::new(named(each), span.clone()))).collect();
        Some(format!("LAMBDA {} : {}", names.join(", "), self.call(&Call { arguments, ..call.clone() })?))
    }

    fn recursion(&mut self, call: &Call, definition: &Definition) -> Option<String> {
        let name = self.fresh(&definition.symbol.name);
        let context = call.inside().with(&definition.symbol, Local::Named(name.clone()));
        let (parameters, context) = self.rename(&definition.parameters, &context);
        let defined = match &*definition.body.kind {
            ExprKind::Function(binders, body) if parameters.is_empty() => {
                let (binders, context) = self.binders(binders, &context)?;
                format!("{name}[{binders}] == {}", self.term(&context.term(body))?)
            }
            _ => {
                let declared = with_arguments(&name, &vec!["_".to_owned(); parameters.len()]);
                let body = self.term(&context.term(&definition.body))?;
                format!("RECURSIVE {declared} {} == {body}", with_arguments(&name, &parameters))
            }
        };
        Some(format!("(LET {defined} IN {})", self.applied(&name, &call.arguments)?))
    }

    fn applied(&mut self, name: &str, arguments: &[Term]) -> Option<String> {
        let arguments = arguments.iter().map(|argument| self.term(argument)).collect::<Option<Vec<_>>>()?;
        Some(match (operators::any(name).map(|operator| operator.fixity), &arguments[..]) {
            (Some(Fixity::Prefix), [operand]) => format!("(-{operand})"),
            (Some(_), [operand]) => format!("({operand} {name})"),
            (Some(_), [left, right]) => format!("({left} {name} {right})"),
            _ => with_arguments(name, &arguments),
        })
    }

    fn form(&mut self, expr: &Expr, context: &Context) -> Option<String> {
        use ExprKind::*;
        let mut show = |expr: &Expr| self.term(&context.term(expr));
        let mut list = |items: &[Expr], between: &str| joined(items.iter().map(&mut show), between);
        Some(match &*expr.kind {
            Bool(truth) => if *truth { "TRUE" } else { "FALSE" }.to_owned(),
            Int(number) => number.to_string(),
            Real(digits) => digits.to_string(),
            Str(text) => quoted(text),
            Booleans => "BOOLEAN".to_owned(),
            Strings => "STRING".to_owned(),
            Unary(self::Unary::Prime, operand) => format!("({}')", show(operand)?),
            Unary(operator, operand) => format!("({} {})", prefix(*operator), show(operand)?),
            Binary(operator, left, right) => format!("({} {} {})", show(left)?, infix(*operator), show(right)?),
            And(items) | Or(items) if items.len() == 1 => show(&items[0])?,
            And(items) => format!("({})", list(items, r" /\ ")?),
            Or(items) => format!("({})", list(items, r" \/ ")?),
            Product(items) => format!("({})", list(items, r" \X ")?),
            Set(items) => format!("{{{}}}", list(items, ", ")?),
            Tuple(items) => format!("<<{}>>", list(items, ", ")?),
            If(condition, yes, no) => format!("(IF {} THEN {} ELSE {})", show(condition)?, show(yes)?, show(no)?),
            Case(arms, other) => {
                let other =
                    other.as_ref().map_or(Some(String::new()), |last| Some(format!(" [] OTHER -> {}", show(last)?)))?;
                let arms = arms.iter().map(|(guard, value)| Some(format!("{} -> {}", show(guard)?, show(value)?)));
                format!("(CASE {}{other})", joined(arms, " [] ")?)
            }
            Record(fields) | RecordSet(fields) => {
                let sign = if matches!(*expr.kind, Record(_)) { "|->" } else { ":" };
                let fields = fields.iter().map(|(name, value)| Some(format!("{name} {sign} {}", show(value)?)));
                format!("[{}]", joined(fields, ", ")?)
            }
            FunctionSet(from, to) => format!("[{} -> {}]", show(from)?, show(to)?),
            Index(function, key) => show(function)? + &as_key(show(key)?),
            Square(action, subscript) => format!("[{}]_{}", show(action)?, as_subscript(show(subscript)?)),
            Angle(action, subscript) => format!("<<{}>>_{}", show(action)?, as_subscript(show(subscript)?)),
            Old if context.update == self.update => "@".to_owned(),
            _ => self.binding_form(expr, context)?,
        })
    }

    fn binding_form(&mut self, expr: &Expr, outer: &Context) -> Option<String> {
        use ExprKind::*;
        let mut bound = |binders: &[Binder], body: &Expr| {
            let (binders, context) = self.binders(binders, outer)?;
            Some((binders, self.term(&context.term(body))?))
        };
        let one = std::slice::from_ref;
        match &*expr.kind {
            Exists(binders, body) => bound(binders, body).map(|(all, body)| format!("(\\E {all} : {body})")),
            Forall(binders, body) => bound(binders, body).map(|(all, body)| format!("(\\A {all} : {body})")),
            Choose(binder, body) => bound(one(binder), body).map(|(all, body)| format!("(CHOOSE {all} : {body})")),
            Filter(binder, body) => bound(one(binder), body).map(|(all, body)| format!("{{{all} : {body}}}")),
            Map(binders, body) => bound(binders, body).map(|(all, body)| format!("{{{body} : {all}}}")),
            Function(binders, body) => bound(binders, body).map(|(all, body)| format!("[{all} |-> {body}]")),
            Lambda(parameters, body) => {
                let (names, context) = self.rename(parameters, outer);
                Some(format!("LAMBDA {} : {}", names.join(", "), self.term(&context.term(body))?))
            }
            Except(function, updates) => {
                let function = self.term(&outer.term(function))?;
                let updates = updates.iter().map(|update| {
                    let path = joined(update.path.iter().map(|key| self.term(&outer.term(key)).map(as_key)), "")?;
                    let mut context = outer.clone();
                    self.update += 1;
                    context.update = self.update;
                    let value = self.term(&context.term(&update.value));
                    self.update -= 1;
                    Some(format!("!{path} = {}", value?))
                });
                Some(format!("[{function} EXCEPT {}]", joined(updates, ", ")?))
            }
            _ => None,
        }
    }

    fn rename(&mut self, symbols: &[Arc<Symbol>], context: &Context) -> (Vec<String>, Context) {
        let names: Vec<_> = symbols.iter().map(|symbol| self.fresh(&symbol.name)).collect();
        let name = |context: Context, (symbol, name): (&Arc<Symbol>, &String)| {
            context.with(symbol, Local::Named(name.clone()))
        };
        let context = symbols.iter().zip(&names).fold(context.clone(), name);
        (names, context)
    }

    fn fresh(&mut self, like: &Name) -> String {
        let like = if operators::any(like).is_some() || matches!(&**like, "WF" | "SF") { "op" } else { like };
        let count = self.made.entry(like.to_owned()).or_default();
        loop {
            *count += 1;
            let name = format!("{like}_{count}");
            if !self.spec.uses_name(&name) {
                return name;
            }
        }
    }
}

fn joined(items: impl Iterator<Item = Option<String>>, between: &str) -> Option<String> {
    Some(items.collect::<Option<Vec<_>>>()?.join(between))
}

fn with_arguments(name: &str, arguments: &[String]) -> String {
    if arguments.is_empty() { name.to_owned() } else { format!("{name}({})", arguments.join(", ")) }
}

fn as_subscript(text: String) -> String {
    if is_name(&text) || (text.starts_with("<<") && text.ends_with(">>")) { text } else { format!("({text})") }
}

fn as_key(text: String) -> String {
    match text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(field) if is_name(field) => format!(".{field}"),
        _ => format!("[{text}]"),
    }
}

fn quoted(text: &str) -> String {
    let escapes = [("\\", r"\\"), ("\"", "\\\""), ("\n", r"\n"), ("\t", r"\t"), ("\r", r"\r"), ("\x0c", r"\f")];
    format!("\"{}\"", escapes.iter().fold(text.to_owned(), |text, (plain, escaped)| text.replace(plain, escaped)))
}

fn prefix(operator: Unary) -> &'static str {
    match operator {
        Unary::Not => "~",
        Unary::Prime => "'",
        Unary::Unchanged => "UNCHANGED",
        Unary::Enabled => "ENABLED",
        Unary::Always => "[]",
        Unary::Subsets => "SUBSET",
        Unary::Union => "UNION",
        Unary::Domain => "DOMAIN",
    }
}

fn infix(operator: Binary) -> &'static str {
    match operator {
        Binary::Implies => "=>",
        Binary::Equivalent => "<=>",
        Binary::Equal => "=",
        Binary::NotEqual => "#",
        Binary::In => r"\in",
        Binary::NotIn => r"\notin",
        Binary::Subset => r"\subseteq",
        Binary::Cup => r"\cup",
        Binary::Cap => r"\cap",
        Binary::SetMinus => r"\",
        Binary::Compose => r"\cdot",
    }
}
