//! The records that need no mapping: an action, its arguments and some variables, under keys that we know.

use base::{Error, Name, Result, counted, did_you_mean};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value as Json};

use crate::tools::trace::actions;
use crate::tools::trace::line::Steps;
use crate::tools::trace::observed::{Observed, Vocabulary};
use crate::tools::trace::seen::Seen;

const ACTION: [&str; 2] = ["action", "event"];
const ARGUMENTS: [&str; 5] = ["args", "arguments", "params", "parameters", "event_args"];
const VARIABLES: [&str; 3] = ["state", "vars", "variables"];
const REFUSED: &str = "refused";
/// Keys that are never taken for a misspelt name.
const USUAL_EXTRAS: [&str; 4] = ["ts", "time", "timestamp", "step"];
const MOST_NOTED_KEYS: usize = 1024;

pub struct StandardFormat {
    vocabulary: Vocabulary,
    parameters: FxHashMap<Name, Vec<String>>,
    /// The keys that the user has set aside.
    ignored: Vec<String>,
    /// The other keys that say nothing to the spec, each with an action beside which it was met.
    unknown: IndexSet<(String, Option<Name>)>,
}

/// Where a record stands in its log.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    First,
    Later,
    /// In a merged log, where each node may log its own start.
    Merged,
}

impl StandardFormat {
    pub fn new(vocabulary: Vocabulary, ignored: Vec<String>) -> Self {
        Self { vocabulary, parameters: FxHashMap::default(), ignored, unknown: IndexSet::new() }
    }

    pub fn read(&mut self, mut fields: Map<String, Json>, turn: Turn) -> Result<(Steps, Observed)> {
        fields.retain(|key, _| !self.ignored.contains(key));
        let action = match take(&mut fields, &ACTION) {
            Json::String(name) => Some(name),
            Json::Null => None,
            _ => {
                let help = "to read records of another form, give the script a `log as line` block";
                return Err(Error::input("the name of an action must be a string").help(help));
            }
        };
        let is_init = action.as_ref().is_some_and(|name| name.eq_ignore_ascii_case("init"));
        let is_start = turn == Turn::First && action.is_none() || turn != Turn::Later && is_init;
        let action = action.filter(|_| !is_start).map(|name| self.action(&name)).transpose()?;
        let given = take(&mut fields, &ARGUMENTS);
        let refusal = self.vocabulary.variable(REFUSED).is_none().then(|| fields.shift_remove(REFUSED)).flatten();
        let is_refused = !matches!(refusal, None | Some(Json::Null | Json::Bool(false)));
        let steps = match action.clone() {
            Some(action) => {
                let arguments = self.arguments(&action, given, &mut fields)?;
                if is_refused { Steps::Refused { action, arguments } } else { Steps::Action { action, arguments } }
            }
            None if is_refused || !is_init && !is_empty(&given) => {
                let nearest =
                    fields.keys().find_map(|key| Some(format!("for {key:?}, {}", did_you_mean(key, ACTION)?)));
                return Err(Error::input("this is about a step, but names no action").maybe_help(nearest));
            }
            None if is_start => Steps::Start,
            None => Steps::AnyOrNone,
        };
        let observed = self.state(fields, action.as_ref())?;
        if observed.parts.is_empty() && action.is_none() && !is_init {
            let error = Error::input("this names no action, and no variable of the spec");
            return Err(error.help(format!("{}; a script's `log` block can skip lines", self.vocabulary.listing())));
        }
        Ok((steps, observed))
    }

    /// The keys met so far that were not compared with anything.
    pub fn unknown_keys(&self) -> IndexSet<&str> {
        self.unknown.iter().map(|(key, _)| key.as_str()).collect()
    }

    fn action(&mut self, name: &str) -> Result<Name> {
        if let Some((known, _)) = self.parameters.get_key_value(name) {
            return Ok(known.clone());
        }
        self.parameters.insert(name.into(), actions::parameters(&self.vocabulary.variant, name)?);
        self.action(name)
    }

    /// They come in a list, in an object, or as keys of the record.
    fn arguments(&self, action: &Name, given: Json, fields: &mut Map<String, Json>) -> Result<Vec<Option<Seen>>> {
        let parameters = &self.parameters[action];
        let wrong =
            |what: String| Error::input(what).help(format!("it is defined as {action}({})", parameters.join(", ")));
        let mut named = match given {
            Json::Object(named) => named,
            _ if is_empty(&given) => Map::new(),
            _ => {
                let listed = if let Json::Array(listed) = given { listed } else { vec![given] };
                if listed.len() != parameters.len() {
                    let count = counted(parameters.len(), "argument");
                    return Err(wrong(format!("`{action}` takes {count}, not {}", listed.len())));
                }
                return Ok(listed.into_iter().map(|json| Some(Seen::Logged(json))).collect());
            }
        };
        if let Some(unknown) = named.keys().find(|key| !parameters.contains(key)) {
            return Err(wrong(format!("`{action}` has no parameter {unknown:?}")));
        }
        let argument = |parameter: &String| {
            let own_key = || self.vocabulary.variable(parameter).is_none().then(|| fields.shift_remove(parameter))?;
            named.shift_remove(parameter).or_else(own_key).map(Seen::Logged)
        };
        Ok(parameters.iter().map(argument).collect())
    }

    fn state(&mut self, fields: Map<String, Json>, action: Option<&Name>) -> Result<Observed> {
        let (mut observed, mut others) = (Observed::default(), Vec::new());
        for (key, json) in fields {
            let variable = self.vocabulary.variable(&key);
            let has_variables =
                |inner: &Map<_, _>| inner.keys().any(|name: &String| self.vocabulary.variable(name).is_some());
            match (json, variable) {
                // Specs often have a variable `state` of their own.
                (Json::Object(mut inner), own)
                    if VARIABLES.contains(&key.as_str())
                        && (own.is_none() || inner.is_empty() || has_variables(&inner)) =>
                {
                    inner.retain(|name, _| !self.ignored.contains(name));
                    observed.parts.extend(self.vocabulary.state(inner)?);
                }
                (json, Some((name, subject))) => observed.parts.push((name, subject, Seen::Logged(json))),
                (Json::Null, None) if VARIABLES.contains(&key.as_str()) => {}
                (Json::Object(inner), None) if has_variables(&inner) => {
                    let error = Error::input(format!("{key:?} holds variables, but only \"state\" is compared"));
                    return Err(error.help(format!("rename it, or set it aside with --ignore {key}")));
                }
                (_, None) => others.push(key),
            }
        }
        for key in others {
            let pair = (key, action.cloned());
            if !self.unknown.contains(&pair) {
                self.check_spelling(&pair.0, action)?;
                self.unknown.extend((self.unknown.len() < MOST_NOTED_KEYS).then_some(pair));
            }
        }
        Ok(observed)
    }

    /// A key that is ignored checks nothing, so one that was probably meant to check something is refused.
    fn check_spelling(&self, key: &str, action: Option<&Name>) -> Result<()> {
        let variables = self.vocabulary.variables.iter().map(|name| &**name);
        let parameters = action.into_iter().flat_map(|action| &self.parameters[action]).map(String::as_str);
        let ours = ACTION.into_iter().chain(ARGUMENTS).chain(VARIABLES).chain([REFUSED]);
        let module = &self.vocabulary.variant.places.module;
        let aside = format!("if the key says nothing to the spec, add --ignore {key}");
        if VARIABLES.contains(&key) {
            return Err(Error::input(format!("{key:?} must be an object of variables")).help(aside));
        }
        match did_you_mean(key, variables.chain(parameters).chain(ours)).filter(|_| !USUAL_EXTRAS.contains(&key)) {
            Some(nearest) => {
                Err(Error::input(format!("{key:?} is no variable of {module}")).help(format!("{nearest} Or, {aside}")))
            }
            None => Ok(()),
        }
    }
}

/// The value under the first of these keys that the record has.
fn take(fields: &mut Map<String, Json>, keys: &[&str]) -> Json {
    keys.iter().find_map(|key| fields.shift_remove(*key)).unwrap_or_default()
}

fn is_empty(arguments: &Json) -> bool {
    arguments.is_null() || arguments.as_array().is_some_and(Vec::is_empty)
}
