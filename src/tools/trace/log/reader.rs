//! What one record means, by a script's mapping or else by the standard keys.

use base::{Error, Result};
use serde_json::Value as Json;
use value::Value;

use super::file::{Record, Records};
use super::mapping::Mapping;
use super::order::Key;
use super::standard::{StandardFormat, Turn};
use crate::tools::trace::line::{Line, Place, Steps};
use crate::tools::trace::observed::Observed;

pub struct Reader {
    mapping: Option<Mapping>,
    pub standard: StandardFormat,
    pub has_records: bool,
    /// Whether some line has taken a step or described a state.
    pub says_something: bool,
}

/// A record that is not skipped, with its TLA+ value if there is a mapping.
pub struct KeptRecord {
    pub record: Record,
    value: Value,
}

impl Reader {
    pub fn new(mapping: Option<Mapping>, standard: StandardFormat) -> Self {
        Self { mapping, standard, has_records: false, says_something: false }
    }

    pub fn next_record(&mut self, records: &mut Records) -> Result<Option<KeptRecord>> {
        while let Some(record) = records.read()? {
            self.has_records = true;
            let Some(mapping) = &mut self.mapping else { return Ok(Some(KeptRecord { record, value: Value::FALSE })) };
            let value = mapping.record(&record.fields);
            if !mapping.skips(&value).map_err(|error| error.label(&record.place.span(), "for this line"))? {
                return Ok(Some(KeptRecord { record, value }));
            }
        }
        Ok(None)
    }

    /// The record's timestamp or clock, as `convert` reads it.
    pub fn key<T>(&mut self, kept: &KeptRecord, key: &Key, convert: impl FnOnce(&Json) -> Result<T>) -> Result<T> {
        let found = match (key, &mut self.mapping) {
            (Key::Formula(formula), Some(mapping)) => mapping.key(formula, &kept.value).and_then(|json| convert(&json)),
            (Key::Formula(_), None) => unreachable!("only a mapping has formulas"),
            (Key::Path(path), _) => {
                let outer = path.first().and_then(|first| kept.record.fields.get(&**first));
                let json = path.iter().skip(1).fold(outer, |outer, field| outer?.get(&**field));
                let missing = || Error::input(format!("this line has no {:?} to be ordered by", path.join(".")));
                json.ok_or_else(|| missing().help("a script's `log` block can skip such lines")).and_then(convert)
            }
        };
        found.map_err(|error| error.at(&kept.record.place.span()))
    }

    pub fn line(&mut self, KeptRecord { record, value }: KeptRecord, turn: Turn) -> Result<Line> {
        let Record { place, fields } = record;
        let mapped = self.mapping.as_mut().map_or(Ok(None), |mapping| mapping.steps(&value));
        let read = mapped.and_then(|steps| match steps {
            Some(steps) => Ok((steps, Observed::default())),
            None => self.standard.read(fields, turn),
        });
        let (steps, mut observed) = read.map_err(|error| error.at(&place.span()))?;
        let expectations = self.mapping.as_ref().map(|mapping| &mapping.expectations).filter(|all| !all.is_empty());
        observed.expected = expectations.map(|all| (all.clone(), value));
        let is_stepless =
            matches!(steps, Steps::Start) || matches!(&steps, Steps::Mapped(steps, _) if steps.is_empty());
        self.says_something |= !is_stepless || !observed.parts.is_empty() || observed.expected.is_some();
        Ok(Line { place: Place::Record(place), steps, observed })
    }
}
