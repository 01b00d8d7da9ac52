//! A variant's `init` and `next`, and whether they are the spec's own.

use base::{Error, Result, Span};
use tla::{Binding, Bound, Config, Expr, ExprKind, Level, Spec, Symbol, SymbolKind, Word};

use super::bindings::Replaced;
use super::{Code, Term, code};

pub struct Behaviour {
    pub init: Term,
    pub next: Term,
    pub from_init: bool,
}

pub struct Context<'a> {
    pub spec: &'a Spec,
    pub config: &'a Config,
    pub bindings: &'a [Binding],
    pub replaced: &'a [Replaced],
    /// The `spec` line.
    pub line: &'a Span,
    /// Whether the cfg alone says what the behaviour is, as it does for TLC.
    pub is_model_check: bool,
}

impl Context<'_> {
    /// `init` and `next` are the script's lines, where it has them.
    pub fn behaviour(&self, init: Option<Code>, next: Option<Code>) -> Result<Behaviour> {
        let (config_init, config_next) =
            if init.is_some() && next.is_some() { (None, None) } else { self.configured()? };
        if self.is_model_check
            && (self.config.specification.is_none() || self.spec.variables().is_empty())
            && (config_init.is_none() || config_next.is_none())
        {
            return self.no_behaviour();
        }
        let (init, own_init) = self.choose("init", "Init", init, config_init)?;
        let (next, own_next) = self.choose("next", "Next", next, config_next)?;
        if self.spec.level(&init.expr) > Level::State {
            let error = Error::input("`init` must speak of one state").at(&init.span());
            return Err(error.help("name the initial predicate, not the whole specification"));
        }
        if self.spec.level(&next.expr) == Level::Temporal {
            let error = Error::input("`next` must be an action").at(&next.span());
            return Err(error.help("name the next-state action, not the whole specification"));
        }
        let from_init = own_init && own_next && !self.has_replaced_part(&init.expr);
        Ok(Behaviour { init, next, from_init })
    }

    /// TLC takes a cfg without a behaviour only for a spec that has nothing but assumptions.
    fn no_behaviour(&self) -> Result<Behaviour> {
        let Config { init, next, invariants, properties, .. } = self.config;
        if init.is_some()
            || next.is_some()
            || !invariants.is_empty()
            || !properties.is_empty()
            || !self.spec.variables().is_empty()
        {
            let error = Error::input("the cfg does not say what the behaviour is").at(self.line);
            return Err(error.help("it needs SPECIFICATION, or both INIT and NEXT"));
        }
        let never = Term::new(self.spec, code!["FALSE"].written_at(self.line))?;
        Ok(Behaviour { init: never.clone(), next: never, from_init: true })
    }

    fn configured(&self) -> Result<(Option<Code>, Option<Code>)> {
        let named = |word: &Option<Word>| word.as_ref().map(|word| Code::of(&word.span));
        let Some(Word { span, .. }) = &self.config.specification else {
            return Ok((named(&self.config.init), named(&self.config.next)));
        };
        let specification = Term::new(self.spec, Code::of(span))?;
        let parts = self.spec.temporal_parts(&specification.expr, self.bindings)?;
        if let Some(always) = parts.always.first() {
            let error = Error::input(format!("TLC cannot take the conjunct `[]{}` of this specification", always.text));
            return Err(error
                .at(span)
                .help("conjoin the predicate to the initial predicate and, primed, to the next-state action"));
        }
        self.spec.fairness(&specification.expr, self.bindings)?;
        if parts.quantified {
            let error = Error::input(r"this specification has a `[][A]_v` under a `\A`, which TLC cannot take");
            return Err(error.at(span).help("move the quantifier into the action"));
        }
        if parts.initial.iter().any(|part| part.text == "FALSE") {
            let error = Error::input("this specification has the conjunct FALSE, so it allows no behaviour");
            return Err(error.at(span).help("remove that conjunct"));
        }
        let all = |texts: Vec<&String>| {
            (!texts.is_empty()).then(|| Code::all(texts.iter().map(|text| code![text])).written_at(span))
        };
        let init = all(parts.initial.iter().map(|part| &part.text).collect());
        // Of several `[][A]_v`, none alone says what a step is.
        let next = all(parts.steps.iter().map(|part| &part.action).collect()).filter(|_| parts.steps.len() == 1);
        Ok((init, next))
    }

    /// The formula, and whether it is the spec's own with at most some added conjuncts.
    fn choose(&self, keyword: &str, default: &str, script: Option<Code>, config: Option<Code>) -> Result<(Term, bool)> {
        let own = self.spec.lookup(default).map(|reference| reference.symbol);
        let is_configured = script.is_none() && config.is_some();
        let fallback = own.as_ref().filter(|_| self.config.specification.is_none());
        let Some(text) = script.or(config).or(fallback.map(|own| code![default].written_at(&own.span))) else {
            let error = match &self.config.specification {
                Some(word) => Error::input(format!("`{keyword}` cannot be read out of `{}`", word.name)).at(&word.span),
                None => Error::input(format!("the spec has no `{default}`, or it is LOCAL")),
            };
            return Err(error.at(self.line).help(format!("add the line `{keyword} EXPR`")));
        };
        let term = Term::new(self.spec, text)?;
        let is_own = match own {
            Some(own) => own.module != self.spec.root().name && self.has_conjunct(&term.expr, &own, 0),
            None => is_configured && !self.is_replaced_name(&term.expr),
        };
        Ok((term, is_own))
    }

    fn has_conjunct(&self, expr: &Expr, wanted: &Symbol, depth: usize) -> bool {
        const DEEPEST: usize = 12;
        match &*expr.kind {
            ExprKind::And(conjuncts) => conjuncts.iter().any(|conjunct| self.has_conjunct(conjunct, wanted, depth)),
            ExprKind::Apply(reference, arguments) if arguments.is_empty() && depth < DEEPEST => {
                let symbol = match self.bindings.iter().rfind(|binding| binding.name.name == reference.symbol.name) {
                    Some(Binding { to: Bound::Definition(by), .. }) => self.spec.lookup(&by.name).map(|by| by.symbol),
                    Some(_) => None,
                    None if reference.symbol.id == wanted.id => {
                        return reference.through.iter().all(|hop| hop.instance.name.is_none());
                    }
                    None => Some(reference.symbol.clone()),
                };
                let definition = symbol.as_ref().and_then(|symbol| self.spec.definition(symbol));
                reference.through.iter().all(|hop| hop.instance.name.is_none())
                    && definition.is_some_and(|definition| self.has_conjunct(&definition.body, wanted, depth + 1))
            }
            _ => false,
        }
    }

    fn is_replaced_name(&self, expr: &Expr) -> bool {
        matches!(&*expr.kind, ExprKind::Apply(reference, _)
            if self.replaced.iter().any(|replaced| replaced.name == reference.symbol.name))
    }

    /// Whether a definition that constrains the variables was replaced, so that the start is not the spec's own.
    fn has_replaced_part(&self, init: &Expr) -> bool {
        let speaks_of_state = |expr: &Expr| {
            let ExprKind::Apply(reference, _) = &*expr.kind else { return false };
            reference.symbol.kind == SymbolKind::Definition && self.spec.level(expr) > Level::Constant
        };
        !self.replaced.is_empty()
            && self.spec.reaches(&[init], &[], &mut |expr| self.is_replaced_name(expr) && speaks_of_state(expr))
    }
}
