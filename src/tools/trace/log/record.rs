//! A JSON record as a TLA+ value. A string that becomes a value stays in memory for good, so only the parts that
//! a mapping reads are converted.

use base::Name;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value as Json};
use tla::{Expr, ExprKind, Symbol, Unary};
use value::Value;

use crate::tools::trace::observed::model_values;
use crate::witness::plan::Variant;

/// Stands for the value of a field of which only the presence is asked.
const UNREAD: &str = "...";

pub struct Converter {
    read: Part,
    /// By their names.
    model_values: FxHashMap<String, Value>,
}

/// What is read of a part of the record.
#[derive(Default)]
struct Part {
    is_whole: bool,
    has_domain: bool,
    fields: FxHashMap<Name, Part>,
}

impl Converter {
    /// `record` is free in the formulas.
    pub fn new(variant: &Variant, record: &Symbol, formulas: &[Expr]) -> Self {
        let model_values = model_values(variant).into_iter().map(|value| (value.to_string(), value)).collect();
        let mut converter = Self { read: Part::default(), model_values };
        let definitions = variant.spec.root().definitions().iter().map(|definition| &definition.body);
        for formula in formulas.iter().chain(definitions) {
            converter.read.note(formula, record);
            converter.keep_strings(formula);
        }
        converter
    }

    pub fn value(&self, fields: &Map<String, Json>) -> Value {
        self.object(fields, &self.read)
    }

    /// A name that the script writes as a string, or as a field, is that string and not the model value.
    fn keep_strings(&mut self, expr: &Expr) {
        if let ExprKind::Str(text) = &*expr.kind {
            self.model_values.remove(&**text);
        }
        expr.each_child(|child| self.keep_strings(child));
    }

    fn object(&self, fields: &Map<String, Json>, read: &Part) -> Value {
        let entry = |(key, json): (&String, &Json)| {
            let value = match read.fields.get(key.as_str()) {
                _ if json.is_null() => return None,
                _ if read.is_whole => self.part(json, read),
                Some(inner) => self.part(json, inner),
                None => read.has_domain.then(|| Value::string(UNREAD))?,
            };
            Some((self.text(key), value))
        };
        Value::function(fields.iter().filter_map(entry))
    }

    fn part(&self, json: &Json, read: &Part) -> Value {
        match json {
            Json::Null => Value::string("null"),
            Json::Bool(truth) => Value::bool(*truth),
            Json::Number(number) => {
                let whole = number.as_f64().filter(|real| f64::from(*real as i32) == *real);
                whole.map_or_else(|| Value::string(&number.to_string()), |whole| Value::int(whole as i32))
            }
            Json::String(text) => self.text(text),
            Json::Array(items) => Value::tuple(items.iter().map(|item| self.part(item, read))),
            Json::Object(fields) => self.object(fields, read),
        }
    }

    fn text(&self, text: &str) -> Value {
        self.model_values.get(text).cloned().unwrap_or_else(|| Value::string(text))
    }
}

impl Part {
    fn note(&mut self, expr: &Expr, record: &Symbol) {
        let domain =
            if let ExprKind::Unary(Unary::Domain, function) = &*expr.kind { path(function, record) } else { None };
        match (domain, path(expr, record)) {
            (Some(path), _) => self.at(path).has_domain = true,
            (_, Some(path)) => self.at(path).is_whole = true,
            _ => expr.each_child(|child| self.note(child, record)),
        }
    }

    fn at(&mut self, path: Vec<Name>) -> &mut Self {
        path.into_iter().fold(self, |part, field| part.fields.entry(field).or_default())
    }
}

/// The fields of an expression such as `record.event.name`.
pub fn path(expr: &Expr, record: &Symbol) -> Option<Vec<Name>> {
    match &*expr.kind {
        ExprKind::Apply(reference, _) => (reference.symbol.id == record.id).then(Vec::new),
        ExprKind::Index(outer, key) => {
            let ExprKind::Str(field) = &*key.kind else { return None };
            path(outer, record).map(|path| [path, vec![field.clone()]].concat())
        }
        _ => None,
    }
}
