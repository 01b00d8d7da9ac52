//! Files that a spec reads.

use std::path::PathBuf;
use std::sync::Arc;

use base::{Error, Result, SourceFile};
use value::Value;

use crate::Call;

pub(super) fn read(call: &Call, argument: usize) -> Result<Arc<SourceFile>> {
    let path = path(call, argument)?;
    SourceFile::read(call.host(), &path, call.limits()).inspect(|file| call.note_data_file(path, Some(file.clone())))
}

/// `CSVRecords(path)`
pub fn csv_records(call: &Call) -> Result<Value> {
    Ok(Value::int(csv_text(call, 0)?.lines().count() as i32))
}

/// `CSVRead(columns, delimiter, path)`. The delimiter is a regular expression, and nothing is quoted.
pub fn csv_read(call: &Call) -> Result<Value> {
    let (columns, pattern) = (call.sequence(0)?, call.text(1)?);
    let delimiter =
        regex::Regex::new(pattern).map_err(|_| call.wrong("a regular expression", &Value::string(pattern)))?;
    let record = |line: &str| {
        let cells: Vec<Value> = delimiter.split(line).map(Value::string).collect();
        if cells.len() < columns.len() {
            return Err(Error::input(format!("the line {line:?} does not have {} columns", columns.len())));
        }
        Ok(Value::function(columns.iter().cloned().zip(cells)))
    };
    csv_text(call, 2)?.lines().map(record).collect::<Result<Vec<_>>>().map(Value::tuple)
}

/// A file that is not there has no lines.
fn csv_text(call: &Call, argument: usize) -> Result<String> {
    let path = path(call, argument)?;
    if call.host().exists(&path) {
        return Ok(read(call, argument)?.text.clone());
    }
    call.note_data_file(path, None);
    Ok(String::new())
}

/// TLC is normally run in the spec's folder, so a relative path starts there.
fn path(call: &Call, argument: usize) -> Result<PathBuf> {
    Ok(call.folder().join(call.text(argument)?))
}
