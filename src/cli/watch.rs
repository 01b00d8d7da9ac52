//! `run --watch`: running again whenever something that the witnesses read is saved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use base::{Error, Result, Status};
use notify::{Event, EventKind, RecursiveMode, Watcher};
use system::interrupt;

use super::{output, paths};
use crate::host::files;
use crate::tools::suite::Inputs;
use crate::witness::plan::LoadOptions;

/// An editor may save a file in several writes, so a change counts once no event has come for this long.
const QUIET: Duration = Duration::from_millis(100);

/// Ends on Ctrl-C, with the status of the last run.
pub fn repeat(paths: &[PathBuf], load_options: &LoadOptions, run: impl Fn() -> Result<Status>) -> Result<Status> {
    let cannot_watch = |cause: notify::Error| Error::no_verdict(format!("cannot watch for changes: {cause}"));
    let (sender, events) = channel();
    let mut watcher = notify::recommended_watcher(sender).map_err(cannot_watch)?;
    let trees: Vec<PathBuf> = paths.iter().filter(|path| path.is_dir()).map(|path| files::real(path)).collect();
    trees.iter().try_for_each(|tree| watcher.watch(tree, RecursiveMode::Recursive)).map_err(cannot_watch)?;
    // A file stays watched once it was read, since a script with a syntax error does not name its spec.
    let mut known = BTreeSet::new();
    loop {
        let inputs: Vec<Inputs> =
            paths::scripts(paths).into_iter().flatten().map(|script| Inputs::of(&script, load_options)).collect();
        known.extend(inputs.iter().flat_map(|inputs| inputs.files.iter().cloned()));
        // Folders, and not files: saving often puts a new file in the place of the old.
        let folders: BTreeSet<&Path> = known.iter().map(|file| files::folder_of(file)).collect();
        let mut apart =
            folders.into_iter().filter(|folder| folder.is_dir() && !trees.iter().any(|tree| folder.starts_with(tree)));
        apart.try_for_each(|folder| watcher.watch(folder, RecursiveMode::NonRecursive)).map_err(cannot_watch)?;

        let status = run().unwrap_or_else(|error| {
            output::note(&error.render());
            error.status()
        });
        output::note("watching for changes; Ctrl-C ends this\n");
        let is_incomplete = inputs.iter().any(|inputs| !inputs.is_complete);
        let matters = |path: &PathBuf| {
            let is_a =
                |endings: &[&str]| path.extension().is_some_and(|ending| endings.iter().any(|each| ending == *each));
            known.contains(path)
                || is_a(&["witness"]) && trees.iter().any(|tree| path.starts_with(tree))
                || is_a(&["tla", "cfg", "part", "witness"]) && is_incomplete
        };
        if !await_change(&events, matters) {
            return Ok(status);
        }
        output::note("\n");
    }
}

/// False after Ctrl-C.
fn await_change(events: &Receiver<notify::Result<Event>>, matters: impl Fn(&PathBuf) -> bool) -> bool {
    let mut changed_at = None;
    while !interrupt::requested() {
        if let Ok(Ok(event)) = events.recv_timeout(QUIET)
            && (event.need_rescan() || !matches!(event.kind, EventKind::Access(_)) && event.paths.iter().any(&matters))
        {
            changed_at = Some(std::time::Instant::now());
        }
        if changed_at.is_some_and(|changed_at| changed_at.elapsed() >= QUIET) {
            return true;
        }
    }
    false
}
