//! A breadth-first search gives one result, whatever its workers, memory and interruptions.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use base::{Cancellation, Disk, Error, FileKind, Host, Limits, Result, TemporaryFile};
use parking_lot::Mutex;
use value::{State, Value};

use crate::*;

const COUNTERS: usize = 8;
const HIGHEST: i32 = 3;
const STATES: u64 = 65_536;
const MUCH_MEMORY: usize = 4096;
/// Moves all three stores to disk.
const LITTLE_MEMORY: usize = 1;

/// Counters that wrap around, so that steps also lead to states that were seen long ago.
struct Counters(Arc<Machine>);

/// Its clock ticks, and Ctrl-C comes nearer, with each evaluation.
struct Machine {
    evaluations: AtomicU64,
    interrupted_at: u64,
    disk: Arc<SmallDisk>,
}

struct SmallDisk {
    files_left: AtomicI64,
}

#[derive(Default)]
struct Saved(Mutex<Option<(Stage, Vec<u8>)>>);

type Summary = (Extent, u64, u64, usize, Vec<(Check, Vec<State>)>);

impl Counters {
    fn evaluate(&self) -> Result<()> {
        self.0.evaluations.fetch_add(1, Relaxed);
        self.0.check_interrupt()
    }
}

impl TransitionSystem for Counters {
    fn set_cancellation(&mut self, _: Cancellation) {}

    fn successors(&mut self, state: &State, _: usize, _: u64, into: &mut Vec<State>) -> Result<()> {
        into.extend((0..COUNTERS).map(|at| {
            let mut values = state.values().to_vec();
            values[at] = Value::int((values[at].as_int().unwrap() + 1) % (HIGHEST + 1));
            State::new(values)
        }));
        self.evaluate()
    }

    fn has_view(&self) -> bool {
        false
    }

    fn view(&mut self, state: &State, _: usize) -> Result<Value> {
        Ok(state.as_value().clone())
    }

    fn admits(&mut self, _: &State, _: usize, _: Option<&State>) -> Result<bool> {
        Ok(true)
    }

    fn check_state(&mut self, state: &State, _: usize, _: &[Check], broken: &mut dyn FnMut(Check)) -> Result<()> {
        match state.values().iter().filter_map(Value::as_int).sum() {
            9 => broken(Check::Invariant(0)),
            24 => broken(Check::Invariant(1)),
            _ => {}
        }
        self.evaluate()
    }

    fn check_step(&mut self, _: [&State; 2], _: usize, _: &[Check], _: &mut dyn FnMut(Check)) -> Result<()> {
        Ok(())
    }
}

impl Host for Machine {
    fn file_kind(&self, _: &Path) -> io::Result<FileKind> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn list(&self, _: &Path) -> Vec<String> {
        Vec::new()
    }

    fn canonical(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }

    fn now(&self) -> Duration {
        Duration::from_millis(self.evaluations.load(Relaxed))
    }

    /// Other work takes most of the memory from time to time, so that the stores' shares shrink and grow.
    fn memory_used(&self) -> usize {
        if self.evaluations.load(Relaxed) / 20_000 % 2 == 1 { 1_000_000 } else { 0 }
    }

    fn is_interrupted(&self) -> bool {
        self.evaluations.load(Relaxed) >= self.interrupted_at
    }

    fn cores(&self) -> usize {
        1
    }

    fn disk(&self) -> Option<Arc<dyn Disk>> {
        Some(self.disk.clone())
    }
}

impl Disk for SmallDisk {
    fn temporary_file(&self) -> Result<Arc<dyn TemporaryFile>> {
        if self.files_left.fetch_sub(1, Relaxed) <= 0 {
            return Err(Error::no_verdict("the disk is full"));
        }
        ::system::System.temporary_file()
    }
}

impl Output for Vec<u8> {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.extend_from_slice(bytes);
        Ok(())
    }
}

impl Input for io::Cursor<Vec<u8>> {
    fn read(&mut self, bytes: &mut [u8]) -> Result<()> {
        io::Read::read_exact(self, bytes).map_err(|cause| Error::input(cause.to_string()))
    }
}

impl Checkpoint for Saved {
    fn name(&self) -> String {
        "in memory".to_owned()
    }

    fn interval(&self) -> Duration {
        Duration::MAX
    }

    fn open(&self) -> Result<Option<(Stage, Box<dyn Input>)>> {
        Ok(self.0.lock().clone().map(|(stage, bytes)| (stage, Box::new(io::Cursor::new(bytes)) as _)))
    }

    fn save(&self, stage: Stage, write: &dyn Fn(&mut dyn Output) -> Result<()>) -> Result<()> {
        let mut bytes = Vec::new();
        write(&mut bytes).map(|()| *self.0.lock() = Some((stage, bytes)))
    }
}

fn machine(interrupted_at: u64, files: i64) -> Arc<Machine> {
    let disk = Arc::new(SmallDisk { files_left: files.into() });
    Arc::new(Machine { evaluations: 0.into(), interrupted_at, disk })
}

fn search(strategy: &dyn Strategy, machine: &Arc<Machine>, workers: usize, max_memory: usize) -> Result<SearchResult> {
    let starts = vec![State::new(vec![Value::int(0); COUNTERS])];
    let search = Search { starts, until: vec![Check::Invariant(0), Check::Invariant(1)], ..Search::default() };
    let mut systems: Vec<_> = (0..workers).map(|_| Counters(machine.clone())).collect();
    let systems = systems.iter_mut().map(|system| system as &mut dyn TransitionSystem).collect();
    let (host, limits): (Arc<dyn Host>, _) = (machine.clone(), Limits { max_memory, ..Limits::DEFAULT });
    search.run(strategy, &WorkerPool::new(workers, 1 << 20), systems, (&host, limits), &|_| ())
}

fn summary(SearchResult { extent, progress, found }: SearchResult) -> Summary {
    (extent, progress.distinct, progress.generated, progress.depth, found)
}

fn in_memory() -> Summary {
    summary(search(&BreadthFirst, &machine(u64::MAX, 0), 1, MUCH_MEMORY).unwrap())
}

#[test]
fn the_disk_and_the_workers_change_nothing() {
    let expected = in_memory();
    let lengths: Vec<usize> = expected.4.iter().map(|(_, trace)| trace.len()).collect();
    assert_eq!((expected.1, lengths), (STATES, vec![10, 25]));
    for workers in [1, 3] {
        let result = search(&BreadthFirst, &machine(u64::MAX, i64::MAX), workers, LITTLE_MEMORY).unwrap();
        assert!(result.progress.disk_bytes > STATES * 8, "{:?}", result.progress);
        assert_eq!(summary(result), expected);
    }
}

#[test]
fn an_interrupted_search_is_resumed_to_the_same_result() {
    let (saved, mut interruptions) = (Saved::default(), 0);
    let result = loop {
        let (workers, memory) = (1 + interruptions % 2, [LITTLE_MEMORY, LITTLE_MEMORY, MUCH_MEMORY][interruptions % 3]);
        match search(&Resumable(&saved), &machine(5000 + 701 * interruptions as u64, i64::MAX), workers, memory) {
            Ok(result) => break result,
            Err(error) => assert!(error.message().starts_with("interrupted") && interruptions < 99, "{error}"),
        }
        interruptions += 1;
    };
    assert!(interruptions > 10);
    assert_eq!(summary(result), in_memory());
    let finished = search(&Resumable(&saved), &machine(0, 0), 1, MUCH_MEMORY);
    assert_eq!(summary(finished.unwrap()), in_memory());
}

#[test]
fn a_full_disk_is_no_result_and_loses_nothing() {
    let expected = in_memory();
    for files in 0..3 {
        let saved = Saved::default();
        let error = search(&Resumable(&saved), &machine(u64::MAX, files), 2, LITTLE_MEMORY).unwrap_err();
        assert_eq!(error.message(), "the disk is full");
        assert!(saved.0.lock().is_some());
        assert_eq!(summary(search(&Resumable(&saved), &machine(u64::MAX, 0), 2, MUCH_MEMORY).unwrap()), expected);
    }
}
