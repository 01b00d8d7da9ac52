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

/// For TLC a relative path starts at the working folder, and a spec may expect that to be its own or one above it.
fn path(call: &Call, argument: usize) -> Result<PathBuf> {
    let (text, host) = (call.text(argument)?, call.host());
    let (as_written, beside) = (PathBuf::from(text), call.folder().join(text));
    match (host.exists(&as_written), host.exists(&beside)) {
        (true, false) => Ok(as_written),
        (true, true) if host.environment().iter().any(|(_, value)| value == text) => Ok(as_written),
        (true, true) if host.canonical(&as_written) != host.canonical(&beside) => {
            let message = format!("{text} is both in the working folder and beside the spec");
            Err(Error::input(message).help("run the command in the spec's folder, or give an absolute path"))
        }
        (_, true) => Ok(beside),
        (false, false) => {
            // Only a path that leads back to the spec's folder is known to start above it.
            let folder = host.canonical(&call.folder().join("."));
            let leads_back = as_written.parent().is_some_and(|parent| folder.ends_with(parent));
            Ok(as_written.file_name().filter(|_| leads_back).map_or(beside, |name| call.folder().join(name)))
        }
    }
}
