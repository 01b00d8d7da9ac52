//! The search that a TLC configuration asks for, without its liveness properties.

use std::sync::Arc;

use ::search::Search;
use base::{Error, Result, SourceFile, Span};
use eval::{At, Evaluator, Formula, Model};
use tla::{Config, Part, TemporalParts, Word};

use super::SearchFormulas;

impl SearchFormulas {
    /// Nothing if the configuration names no behaviour, so that there are only assumptions to check.
    pub fn configured(model: &Arc<Model>, config: &Config) -> Result<Option<(Self, Search)>> {
        let named = |word: &Word| compile(model, &word.span);
        let all = |words: &[Word]| words.iter().map(named).collect::<Result<Vec<_>>>();
        let parts = |word: &Word| model.spec().temporal_parts(&model.spec().expression(&word.span)?, &config.bindings);
        let (init, next) = match (&config.specification, &config.init, &config.next) {
            (Some(word), ..) => behaviour(model, &parts(word)?, &word.span)?,
            (None, Some(init), Some(next)) => (named(init)?, named(next)?),
            (None, None, None) => return Ok(None),
            _ => return Err(Error::input("a cfg needs both INIT and NEXT")),
        };
        let mut evaluator = Evaluator::new(model);
        let mut formulas = Self {
            invariants: all(&config.invariants)?,
            constraints: all(&config.constraints)?,
            action_constraints: all(&config.action_constraints)?,
            view: config.view.as_ref().map(named).transpose()?,
            ..Self::new(next)
        };
        let search = Search {
            symmetry: config.symmetry.as_ref().map(|word| evaluator.value(&named(word)?, At::default())).transpose()?,
            deadlock: config.check_deadlock.unwrap_or(true),
            starts: evaluator.initial_states(&init)?,
            ..Search::default()
        };
        for property in &config.properties {
            let TemporalParts { initial, steps, always, .. } = parts(property)?;
            let at_first = conjunction(model, &initial)?;
            for start in &search.starts {
                if !evaluator.truth(&at_first, At::state(start))? {
                    return Err(Error::input("this property is false in an initial state").at(&property.span));
                }
            }
            for part in always {
                formulas.invariants.push(compile_text(model, &part.text)?);
            }
            for part in steps {
                formulas.properties.push(compile_text(model, &part.square)?);
            }
        }
        Ok(Some((formulas, search)))
    }
}

fn behaviour(model: &Model, parts: &TemporalParts, span: &Span) -> Result<(Formula, Formula)> {
    match &parts.steps[..] {
        [step] => Ok((conjunction(model, &parts.initial)?, compile_text(model, &step.action)?)),
        _ => Err(Error::unsupported("a SPECIFICATION needs exactly one `[][Next]_v`").at(span)),
    }
}

fn conjunction(model: &Model, parts: &[Part]) -> Result<Formula> {
    let texts: Vec<String> = parts.iter().map(|part| format!("(\n{}\n) /\\ ", part.text)).collect();
    compile_text(model, &(texts.concat() + "TRUE"))
}

fn compile_text(model: &Model, text: &str) -> Result<Formula> {
    compile(model, &SourceFile::new("formula", text).whole())
}

fn compile(model: &Model, text: &Span) -> Result<Formula> {
    model.compile(&model.spec().expression(text)?)
}
