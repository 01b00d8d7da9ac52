//! The folder of `--checkpoint`. It belongs to one command, and has a file for each of that command's searches.
//!
//! A file is a heading, a byte for its stage, what the search wrote, and a CRC-32 of all that.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use ::search::{Checkpoint, Input, Output, Stage};
use base::{Error, Result};
use flate2::{CrcReader, CrcWriter};
use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use super::files;
use crate::witness::check::Checkpoints;

/// Lists the command's inputs, and is locked while the command runs.
const INDEX: &str = "tlawitness.index";
const INDEX_HEADING: &str = "tlawitness checkpoints of:\n";
const HEADING: &str = "tlawitness checkpoint\n";
/// Raise the number when the bytes, the fingerprints or the order of successors change.
const FORMAT: &str = concat!("format 1 of version ", env!("CARGO_PKG_VERSION"), "\n");
const ENDING: &str = ".checkpoint";
const DRAFT_ENDING: &str = ".checkpoint-draft";
const LONGEST_NAME: usize = 100;
const BUFFER_BYTES: usize = 1 << 18;
const START_AGAIN: &str = "start again with another folder, and without --resume";

pub struct CheckpointFolder {
    folder: PathBuf,
    /// The deepest folder that holds all the inputs. They are named from there, so that they can be moved.
    base: PathBuf,
    interval: Duration,
    resumes: bool,
    tell: fn(&str),
    /// The files to which this process has saved a search that is not finished.
    unfinished: Mutex<BTreeSet<PathBuf>>,
    _lock: File,
}

struct CheckpointFile<'a> {
    folder: &'a CheckpointFolder,
    path: PathBuf,
}

/// A file's bytes, with its name for errors.
struct Named<T>(T, PathBuf);

impl CheckpointFolder {
    /// Unless it `resumes`, the results of finished searches are removed. An unfinished one is never replaced.
    pub fn open(folder: &Path, inputs: &[PathBuf], interval: Duration, resumes: bool, tell: fn(&str)) -> Result<Self> {
        let (name, path) = (folder.display(), folder.join(INDEX));
        let failed = |cause: io::Error| files::unwritable(folder, &cause);
        if folder.exists() && !folder.is_dir() {
            return Err(Error::input(format!("{name} is not a folder")).help("--checkpoint takes a folder"));
        }
        if resumes && !path.is_file() {
            return Err(Error::input(format!("there is no checkpoint in {name}")).help("to start, leave out --resume"));
        }
        fs::create_dir_all(folder).map_err(failed)?;
        let mut index = File::options().read(true).append(true).create(true).open(&path).map_err(failed)?;
        index.try_lock().map_err(|cause| match cause {
            TryLockError::Error(cause) => failed(cause),
            TryLockError::WouldBlock => Error::input(format!("another tlawitness is saving its checkpoints in {name}"))
                .help("give each command a folder of its own"),
        })?;
        let inputs: BTreeSet<PathBuf> = inputs.iter().map(|input| files::real(input)).collect();
        let holds_all = |folder: &&Path| inputs.iter().all(|input| input.starts_with(folder));
        let base = inputs.first().and_then(|first| first.ancestors().skip(1).find(holds_all));
        let base = base.unwrap_or(Path::new("")).to_owned();
        let listed: String = inputs.iter().map(|input| name_within(&base, input) + "\n").collect();

        let mut bytes = Vec::new();
        index.read_to_end(&mut bytes).map_err(failed)?;
        let text = String::from_utf8_lossy(&bytes);
        let Some(saved) = text.strip_prefix(INDEX_HEADING).or(text.is_empty().then_some("")) else {
            return Err(damaged(&path));
        };
        if resumes && saved != listed && !text.is_empty() {
            let odd = saved.lines().find(|line| listed.lines().all(|own| own != *line));
            let what = odd.map_or("fewer inputs".to_owned(), |odd| format!("{odd:?}"));
            return Err(Error::input(format!("the checkpoints in {name} are of {what}"))
                .help("--resume takes the same scripts or models as the command that saved them"));
        }
        let resumes = resumes && !(text.is_empty() && with_ending(folder, ENDING)?.is_empty());
        if !resumes {
            remove_finished(folder)?;
            index.set_len(0).and_then(|()| write!(index, "{INDEX_HEADING}{listed}")).map_err(failed)?;
            index.sync_all().map_err(failed)?;
        }
        with_ending(folder, DRAFT_ENDING)?.iter().try_for_each(fs::remove_file).map_err(failed)?;
        Ok(Self {
            folder: folder.to_owned(),
            base,
            interval,
            resumes,
            tell,
            unfinished: Mutex::default(),
            _lock: index,
        })
    }

    pub fn has_saved_unfinished(&self) -> bool {
        !self.unfinished.lock().is_empty()
    }
}

impl Checkpoints for CheckpointFolder {
    fn of_search(&self, input: &Path, search: &str) -> Box<dyn Checkpoint + '_> {
        let name = format!("{}\n{search}", name_within(&self.base, &files::real(input)));
        let plain = name.chars().map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '-' });
        let (plain, hash) = (String::from_iter(plain.take(LONGEST_NAME)), hex::encode(&Sha256::digest(&name)[..8]));
        Box::new(CheckpointFile { folder: self, path: self.folder.join(format!("{plain}-{hash}{ENDING}")) })
    }
}

impl Checkpoint for CheckpointFile<'_> {
    fn name(&self) -> String {
        self.path.display().to_string()
    }

    fn interval(&self) -> Duration {
        self.folder.interval
    }

    fn open(&self) -> Result<Option<(Stage, Box<dyn Input>)>> {
        if !self.folder.resumes {
            return Ok(None);
        }
        if !self.path.exists() {
            (self.folder.tell)(&format!("{} was not saved yet, so that search starts anew\n", self.name()));
            return Ok(None);
        }
        let (stage, mut input) = open_file(&self.path)?;
        match is_intact(&mut input) {
            Ok(true) => (self.folder.tell)(&format!("resuming from {}\n", self.name())),
            Ok(false) => return Err(damaged(&self.path)),
            Err(cause) => return Err(unreadable(&self.path, &cause)),
        }
        Ok(Some((stage, Box::new(Named(input, self.path.clone())))))
    }

    fn save(&self, stage: Stage, write: &dyn Fn(&mut dyn Output) -> Result<()>) -> Result<()> {
        let (draft, path) = (self.path.with_extension(&DRAFT_ENDING[1..]), &self.path);
        let failed = |cause: io::Error| files::unwritable(path, &cause);
        let fill = |file: File| {
            let mut output = Named(BufWriter::with_capacity(BUFFER_BYTES, CrcWriter::new(&file)), path.clone());
            output.write(format!("{HEADING}{FORMAT}{}", u8::from(stage == Stage::Finished)).as_bytes())?;
            write(&mut output)?;
            output.0.flush().map_err(failed)?;
            (&file).write_all(&output.0.get_ref().crc().sum().to_le_bytes()).map_err(failed)?;
            file.sync_all().and_then(|()| fs::rename(&draft, path)).map_err(failed)
        };
        File::create(&draft).map_err(failed).and_then(fill).inspect_err(|_| _ = fs::remove_file(&draft))?;
        let mut unfinished = self.folder.unfinished.lock();
        match stage {
            Stage::Unfinished => unfinished.insert(path.clone()),
            Stage::Finished => unfinished.remove(path),
        };
        Ok(())
    }
}

impl<W: Write> Output for Named<W> {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.0.write_all(bytes).map_err(|cause| files::unwritable(&self.1, &cause))
    }
}

impl<R: Read> Input for Named<R> {
    fn read(&mut self, bytes: &mut [u8]) -> Result<()> {
        system::interrupt::check()?;
        self.0.read_exact(bytes).map_err(|cause| unreadable(&self.1, &cause))
    }
}

/// Reads as far as what the search wrote.
fn open_file(path: &Path) -> Result<(Stage, BufReader<File>)> {
    let file = File::open(path).map_err(|cause| unreadable(path, &cause))?;
    let mut input = BufReader::with_capacity(BUFFER_BYTES, file);
    let mut goes_on_with = |text: &str| {
        let mut bytes = vec![0; text.len()];
        input.read_exact(&mut bytes).ok().map(|()| bytes == text.as_bytes())
    };
    match [HEADING, FORMAT, "1"].map(&mut goes_on_with) {
        [Some(true), Some(true), Some(true)] => Ok((Stage::Finished, input)),
        [Some(true), Some(true), Some(false)] => Ok((Stage::Unfinished, input)),
        [Some(true), Some(false), _] => {
            let error = Error::input(format!("the checkpoint {} has another format", path.display()));
            Err(error.help(format!("resume it with the version of tlawitness that saved it, or {START_AGAIN}")))
        }
        _ => Err(damaged(path)),
    }
}

/// Leaves the position as it was.
fn is_intact(input: &mut BufReader<File>) -> io::Result<bool> {
    let (position, length, mut saved) = (input.stream_position()?, input.get_ref().metadata()?.len(), [0; 4]);
    input.rewind()?;
    let mut content = CrcReader::new(input.take(length.saturating_sub(saved.len() as u64)));
    io::copy(&mut content, &mut io::sink())?;
    let sum = content.crc().sum();
    input.read_exact(&mut saved)?;
    input.seek(io::SeekFrom::Start(position))?;
    Ok(saved == sum.to_le_bytes())
}

fn remove_finished(folder: &Path) -> Result<()> {
    let paths = with_ending(folder, ENDING)?;
    match paths.iter().find(|path| !matches!(open_file(path), Ok((Stage::Finished, _)))) {
        Some(path) => Err(Error::input(format!("{} would be lost", path.display()))
            .help("add --resume to go on with that search; to start again, remove it or name another folder")),
        None => {
            paths.iter().try_for_each(|path| fs::remove_file(path).map_err(|cause| files::unwritable(path, &cause)))
        }
    }
}

fn with_ending(folder: &Path, ending: &str) -> Result<BTreeSet<PathBuf>> {
    let entries = fs::read_dir(folder).map_err(|cause| unreadable(folder, &cause))?;
    Ok(entries.flatten().map(|entry| entry.path()).filter(|path| path.to_string_lossy().ends_with(ending)).collect())
}

fn name_within(base: &Path, input: &Path) -> String {
    input.strip_prefix(base).unwrap_or(input).to_string_lossy().into_owned()
}

fn damaged(path: &Path) -> Error {
    Error::input(format!("the checkpoint {} is damaged", path.display())).help(START_AGAIN)
}

fn unreadable(path: &Path, cause: &io::Error) -> Error {
    Error::no_verdict(format!("cannot read {}: {cause}", path.display()))
}
