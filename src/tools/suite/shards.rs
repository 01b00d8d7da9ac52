//! Splitting a suite into parts of about equal time.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use base::{Error, Limits, Result};

use crate::host::files;

/// `I/N`, with I from 1.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    index: usize,
    count: usize,
}

/// Seconds for each script, by its path from the file's folder.
#[derive(Default)]
pub struct Timings {
    path: PathBuf,
    seconds: BTreeMap<String, f64>,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
        let (index, count) =
            numbers.filter(|&(index, count)| (1..=count).contains(&index)).ok_or("write I/N, with I from 1 to N")?;
        Ok(Self { index, count })
    }
}

impl Shard {
    /// Longest first, each to the shard that has least. Every shard works out the same split, in whatever order it
    /// is given the scripts. One that was never timed counts as average.
    pub fn take(self, mut scripts: Vec<PathBuf>, timings: &Timings) -> Vec<PathBuf> {
        const LEAST: f64 = 0.001;
        let average = timings.seconds.values().sum::<f64>() / timings.seconds.len().max(1) as f64;
        let timed = |script: &PathBuf| {
            let key = timings.key(script);
            (timings.seconds.get(&key).unwrap_or(&average).max(LEAST), key)
        };
        let mut order: Vec<(f64, String)> = scripts.iter().map(timed).collect();
        order.sort_by(|left, right| right.0.total_cmp(&left.0).then_with(|| left.1.cmp(&right.1)));
        let (mut loads, mut own) = (vec![0.0_f64; self.count.min(order.len())], std::collections::HashSet::new());
        for (seconds, key) in order {
            let lightest =
                (0..loads.len()).min_by(|&left, &right| loads[left].total_cmp(&loads[right])).unwrap_or_default();
            loads[lightest] += seconds;
            own.extend((lightest + 1 == self.index).then_some(key));
        }
        scripts.retain(|script| own.contains(&timings.key(script)));
        scripts
    }
}

impl Timings {
    /// A file that is not there yet has no times.
    pub fn read(path: &Path, limits: &Limits) -> Result<Self> {
        let mut timings = Self { path: path.to_owned(), seconds: BTreeMap::new() };
        if path.exists() {
            let file = crate::host::files::read(path, limits)?;
            timings.seconds = serde_json::from_str(&file.text).map_err(|cause| {
                let at = file.offset(cause.line(), cause.column());
                let error = Error::input(format!("this is no timings file: {cause}")).at(&file.span(at..at));
                error.help("it holds seconds by path, as in {\"lock.witness\": 0.5}; --record-timings writes one")
            })?;
        }
        Ok(timings)
    }

    /// Keeps the times of the scripts that were not run.
    pub fn record<'a>(mut self, runs: impl IntoIterator<Item = (&'a Path, Duration)>) -> Result<()> {
        for (script, elapsed) in runs {
            self.seconds.insert(self.key(script), elapsed.as_millis() as f64 / 1000.0);
        }
        files::write_atomically(&self.path, format!("{:#}\n", serde_json::json!(self.seconds)))
    }

    fn key(&self, script: &Path) -> String {
        let path = files::path_from(&files::real(script), &files::real(files::folder_of(&self.path)));
        path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }
}
