//! Several nodes' files as one log.

use std::cell::RefCell;
use std::collections::BTreeMap;

use base::{Cancellation, Result};
use indexmap::IndexSet;

use super::file::{LogFile, Position, Records};
use super::order::{self, OrderBy, Timestamp};
use super::reader::{KeptRecord, Reader};
use super::standard::Turn;
use crate::tools::trace::concurrent::{Group, Groups};

/// The whole log is held in memory, since any line may be concurrent with the first. Nothing if it has no line.
pub fn by_clock(
    files: &[LogFile],
    reader: &RefCell<Reader>,
    order: &OrderBy,
    cancellation: &Cancellation,
) -> Result<Option<Group>> {
    let (mut reader, mut nodes, mut lines) = (reader.borrow_mut(), IndexSet::new(), Vec::new());
    for file in files {
        let mut records = file.records()?;
        while let Some(record) = reader.next_record(&mut records)? {
            cancellation.poll()?;
            let clock = reader.key(&record, &order.key, |json| order::clock(json, &mut nodes))?;
            lines.push((clock, reader.line(record, Turn::Merged)?));
        }
    }
    (!lines.is_empty()).then(|| Group::causal(lines, cancellation)).transpose()
}

/// Merges the stretches in which the timestamps ascend, so memory grows only where a file is out of order.
pub fn by_timestamp<'a>(
    files: &'a [LogFile],
    reader: &'a RefCell<Reader>,
    order: &'a OrderBy,
    cancellation: &'a Cancellation,
) -> Groups<'a> {
    let mut merger = Merger { files, reader, order, cancellation, records: Vec::new(), stretches: BTreeMap::new() };
    Box::new(std::iter::from_fn(move || merger.next_group().transpose()))
}

struct Merger<'a> {
    files: &'a [LogFile],
    reader: &'a RefCell<Reader>,
    order: &'a OrderBy,
    cancellation: &'a Cancellation,
    /// One for each file, once they have been read through.
    records: Vec<Records<'a>>,
    /// By the timestamp, file and position of the next record in each.
    stretches: BTreeMap<(Timestamp, usize, Position), KeptRecord>,
}

impl Merger<'_> {
    fn next_group(&mut self) -> Result<Option<Group>> {
        if self.records.is_empty() {
            self.find_stretches()?;
        }
        let Some(((time, ..), _)) = self.stretches.first_key_value() else { return Ok(None) };
        let (time, mut lines) = (time.clone(), Vec::new());
        while let Some(first) = self.stretches.first_entry().filter(|first| first.key().0 == time) {
            let ((_, file, after), record) = first.remove_entry();
            lines.push((file, self.reader.borrow_mut().line(record, Turn::Merged)?));
            self.records[file].seek(after)?;
            if let Some((later, record)) = self.read(file)?.filter(|(later, _)| *later >= time) {
                self.stretches.insert((later, file, self.records[file].position), record);
            }
        }
        Ok(Some(Group::simultaneous(lines)))
    }

    fn find_stretches(&mut self) -> Result<()> {
        self.records = self.files.iter().map(LogFile::records).collect::<Result<_>>()?;
        for file in 0..self.files.len() {
            let mut previous: Option<Timestamp> = None;
            while let Some((time, record)) = self.read(file)? {
                if previous.replace(time.clone()).is_none_or(|previous| time < previous) {
                    self.stretches.insert((time, file, self.records[file].position), record);
                }
            }
        }
        Ok(())
    }

    fn read(&mut self, file: usize) -> Result<Option<(Timestamp, KeptRecord)>> {
        self.cancellation.poll()?;
        let mut reader = self.reader.borrow_mut();
        let Some(record) = reader.next_record(&mut self.records[file])? else { return Ok(None) };
        Ok(Some((reader.key(&record, &self.order.key, order::timestamp)?, record)))
    }
}
