//! One run of TLC, from its start to the last line of its output.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use base::{Error, Result};
use system::interrupt;

use super::archive::Archive;
use super::failure::Evidence;
use super::{Counts, Event, Frames, Job, Tlc, launch};
use crate::host::child::{Child, ChildEvent};
use crate::host::files;

#[derive(Clone, Copy, Debug)]
pub struct Finished {
    /// By the caller or by the budget. TLC had more to do.
    pub stopped_early: bool,
    /// The last that TLC gave.
    pub counts: Option<Counts>,
}

impl Tlc {
    /// Shows each event to `on`, which may stop TLC. A violation or deadlock is an event; any other failure is an error.
    pub fn run(&self, job: &Job, on: &mut dyn FnMut(&Event) -> ControlFlow<()>) -> Result<Finished> {
        let mut log = job.keep_log.as_deref().map(Log::create).transpose()?;
        // Declared first, so that it is removed after Java is gone.
        let folder = launch::prepare(job)?;
        let (command, archive) = launch::command(self, job, folder.path())?;
        let cannot_run = |cause| Error::no_verdict(format!("cannot run Java at {}: {cause}", self.java.display()));
        let mut java = Child::start(command).map_err(cannot_run)?;
        let (started, mut frames, mut evidence) = (Instant::now(), Frames::default(), Evidence::default());
        let mut finished = Finished { stopped_early: false, counts: None };
        let archiving = matches!(archive, Some(Archive::Wanted { .. }));
        let exit = loop {
            interrupt::check()?;
            match java.listen().map_err(cannot_run)? {
                ChildEvent::Exit(status) => break Some(status),
                ChildEvent::Timeout => {}
                ChildEvent::Line(line) => {
                    log.as_mut().map_or(Ok(()), |log| log.line(&line))?;
                    if let Some(event) = frames.push(&line).filter(|_| !evidence.finished()) {
                        evidence.note(&event);
                        finished.counts = event.counts().or(finished.counts);
                        finished.stopped_early = on(&event).is_break();
                    }
                }
            }
            let past = |limit: Option<Duration>| limit.is_some_and(|limit| started.elapsed() >= limit);
            if evidence.finished() {
                // Java takes a while to exit, which is worth waiting for only if it leaves an archive.
                if !archiving || evidence.failed() || past(job.timeout) {
                    break None;
                }
            } else if finished.stopped_early || past(job.budget) {
                finished.stopped_early = true;
                break None;
            } else if let Some(timeout) = job.timeout.filter(|_| past(job.timeout)) {
                let message = format!("TLC timed out after {}", humantime::format_duration(timeout));
                return Err(Error::no_verdict(message).help("allow it longer with --timeout"));
            }
        };
        log.map_or(Ok(()), Log::close)?;
        frames.finish().inspect(|event| evidence.note(event));
        evidence.judge(self, job, exit, finished.stopped_early)?;
        if let Some(archive) = archive.as_ref().filter(|_| exit.is_some_and(|status| status.code().is_some())) {
            archive.keep();
        }
        Ok(finished)
    }
}

/// Written as TLC goes, so that it is there after a timeout too.
struct Log<'a> {
    path: &'a Path,
    file: BufWriter<File>,
}

impl<'a> Log<'a> {
    fn create(path: &'a Path) -> Result<Self> {
        let file = std::fs::create_dir_all(files::folder_of(path)).and_then(|()| File::create(path));
        Ok(Self { path, file: BufWriter::new(file.map_err(|cause| unwritable(path, &cause))?) })
    }

    fn line(&mut self, line: &str) -> Result<()> {
        writeln!(self.file, "{line}").map_err(|cause| unwritable(self.path, &cause))
    }

    fn close(mut self) -> Result<()> {
        self.file.flush().map_err(|cause| unwritable(self.path, &cause))
    }
}

fn unwritable(path: &Path, cause: &std::io::Error) -> Error {
    Error::no_verdict(format!("cannot write {}: {cause}", path.display()))
}
