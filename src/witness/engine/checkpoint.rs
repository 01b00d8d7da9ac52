//! What a checkpoint holds besides the search's states: what was searched, and what its observers have met.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use ::search::{Checkpoint, Input, Output, Stage};
use base::{Error, Result, SourceFile};
use eval::Model;
use parking_lot::Mutex;
use sha2::{Digest as _, Sha256};

use crate::witness::plan::{SearchRequest, Term};

type Digest = Vec<u8>;

pub(super) struct SearchCheckpoint<'a> {
    file: &'a dyn Checkpoint,
    model: Arc<Model>,
    /// All that the result depends on, each part with the words that tell of a difference.
    identity: [(&'static str, Digest); 3],
    /// Each is set once the search has met something.
    flags: Vec<&'a AtomicBool>,
    /// The files that the spec read in earlier runs.
    data_files: Mutex<BTreeMap<PathBuf, Digest>>,
}

impl<'a> SearchCheckpoint<'a> {
    pub fn new(
        file: &'a dyn Checkpoint,
        request: &SearchRequest,
        model: &Arc<Model>,
        flags: Vec<&'a AtomicBool>,
    ) -> Result<Self> {
        let (variant, step) = (&request.plan.variant, request.step()?);
        let (of_states, of_steps) = request.bounds();
        let checks = variant.checks.iter().map(|check| check.always.iter().chain(&check.step).collect());
        let watches = request.watches.iter().map(|(_, watch)| &watch.term).collect();
        let groups: Vec<Vec<&Term>> = [vec![&step], of_states, of_steps, Vec::from_iter(request.symmetry), watches]
            .into_iter()
            .chain(checks)
            .collect();
        let root = model.spec().root();
        let modules = model.spec().modules().iter().filter(|module| module.name != root.name);
        let bindings = variant.bindings.iter().map(ToString::to_string);
        let formulas = groups.iter().map(|terms| Vec::from_iter(terms.iter().map(|term| term.code.text())));
        let SearchRequest { depth, steps_before, wanted, known, deadlock, .. } = request;
        let view = request.view.as_ref().map(|view| view.text());
        let options = format!("{:?}", (depth, steps_before, wanted, known, deadlock, view, flags.len()));
        let settings = [root.file.text.clone(), options].into_iter().chain(bindings).chain(variant.settings.clone());
        let identity = [
            ("another spec, or an earlier text of this one", digest(modules.map(|module| &module.file.text))),
            ("another cfg or script", digest(settings.chain(formulas.map(|texts| format!("{texts:?}"))))),
            (
                "a search from other states",
                digest(request.starts.iter().map(|state| state.fingerprint().to_le_bytes())),
            ),
        ];
        Ok(Self { file, model: model.clone(), identity, flags, data_files: Mutex::default() })
    }

    fn mismatch(&self, what: &str) -> Error {
        Error::input(format!("the checkpoint {} is of {what}", self.file.name()))
            .help("undo the change, or start again with another folder and without --resume")
    }
}

impl Checkpoint for SearchCheckpoint<'_> {
    fn name(&self) -> String {
        self.file.name()
    }

    fn interval(&self) -> Duration {
        self.file.interval()
    }

    fn open(&self) -> Result<Option<(Stage, Box<dyn Input>)>> {
        let Some((stage, mut input)) = self.file.open()? else { return Ok(None) };
        for (other, digest) in &self.identity {
            if input.bytes()? != *digest {
                return Err(self.mismatch(other));
            }
        }
        for _ in 0..input.number()? {
            let (path, saved) = (PathBuf::from(&*String::from_utf8_lossy(&input.bytes()?)), input.bytes()?);
            let now = SourceFile::read(&**self.model.spec().host(), &path, self.model.limits()).ok();
            if digest(now.iter().map(|file| &file.text)) != saved {
                return Err(self.mismatch(&format!("a search that read other data from {}", path.display())));
            }
            self.data_files.lock().insert(path, saved);
        }
        for (flag, _) in self.flags.iter().zip(input.bytes()?).filter(|(_, is_set)| *is_set == 1) {
            flag.store(true, Relaxed);
        }
        Ok(Some((stage, input)))
    }

    fn save(&self, stage: Stage, write: &dyn Fn(&mut dyn Output) -> Result<()>) -> Result<()> {
        let mut data_files = self.data_files.lock();
        for (path, file) in self.model.data_files() {
            let path = self.model.spec().host().canonical(&path);
            data_files.entry(path).or_insert_with(|| digest(file.iter().map(|file| &file.text)));
        }
        self.file.save(stage, &|output| {
            self.identity.iter().try_for_each(|(_, digest)| output.bytes(digest))?;
            output.number(data_files.len() as u64)?;
            for (path, digest) in &*data_files {
                output.bytes(path.to_string_lossy().as_bytes())?;
                output.bytes(digest)?;
            }
            output.bytes(&Vec::from_iter(self.flags.iter().map(|flag| u8::from(flag.load(Relaxed)))))?;
            write(output)
        })
    }
}

fn digest(parts: impl Iterator<Item = impl AsRef<[u8]>>) -> Digest {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize().to_vec()
}
