//! A breadth-first search that is saved as it goes, and can go on from what was saved.

use std::time::Duration;

use base::{ErrorKind, Result};

use crate::breadth::Levels;
use crate::stream::{Input, Output};
use crate::task::{Extent, Progress, Search, SearchResult};
use crate::workers::{Halt, Strategy, Workers};

/// Where one search is saved.
pub trait Checkpoint: Sync {
    /// For messages.
    fn name(&self) -> String;

    /// The time from the end of one save to the start of the next.
    fn interval(&self) -> Duration;

    /// What was saved last, if the search is to go on from it.
    fn open(&self) -> Result<Option<(Stage, Box<dyn Input>)>>;

    /// Replaces what was saved, either wholly or not at all.
    fn save(&self, stage: Stage, write: &dyn Fn(&mut dyn Output) -> Result<()>) -> Result<()>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Unfinished,
    /// Only the result is kept.
    Finished,
}

/// Gives the result of [`crate::BreadthFirst`], however often it is stopped and resumed. It is also saved when Ctrl-C,
/// its budget or a limit ends it.
pub struct Resumable<'a>(pub &'a dyn Checkpoint);

impl Strategy for Resumable<'_> {
    fn run(&self, search: &Search, workers: &Workers) -> Result<SearchResult> {
        let (checkpoint, host) = (self.0, &workers.host);
        let mut levels = Levels::new(search, workers).with_disk().undoing();
        let started = match checkpoint.open()? {
            Some((Stage::Finished, mut input)) => {
                return restore_result(&mut *input).inspect(|result| workers.report(result.progress));
            }
            Some((Stage::Unfinished, mut input)) => Ok(levels.restore(&mut *input)?),
            None => levels.enter_starts(),
        };
        let save = |levels: &Levels| checkpoint.save(Stage::Unfinished, &|output| levels.save(output));
        let (mut last_saved, mut cannot_save) = (host.now(), false);
        let save_if_due = |levels: &Levels| {
            if host.now() - last_saved >= checkpoint.interval() {
                save(levels).inspect_err(|_| cannot_save = true)?;
                last_saved = host.now();
            }
            Ok(())
        };
        let halt = started.and_then(|()| levels.finish(save_if_due)).err();
        let is_cut_short = halt.as_ref().is_some_and(Halt::is_from_outside);
        let result = levels.result(halt);
        match &result {
            Ok(result) if !is_cut_short => checkpoint.save(Stage::Finished, &|output| save_result(result, output))?,
            Err(error) if error.kind() != ErrorKind::NoVerdict => {}
            _ if levels.can_be_saved() && !cannot_save => save(&levels)?,
            _ => {}
        }
        result
    }
}

fn save_result(result: &SearchResult, output: &mut dyn Output) -> Result<()> {
    output.number((result.extent == Extent::Complete).into())?;
    result.progress.save(output)?;
    output.number(result.found.len() as u64)?;
    result.found.iter().try_for_each(|(check, trace)| output.check(*check).and_then(|()| output.states(trace)))
}

fn restore_result(input: &mut dyn Input) -> Result<SearchResult> {
    let extent = if input.number()? == 1 { Extent::Complete } else { Extent::Stopped };
    let progress = Progress::restore(input)?;
    let found = (0..input.number()?).map(|_| Ok((input.check()?, input.states()?))).collect::<Result<_>>()?;
    Ok(SearchResult { extent, progress, found })
}
