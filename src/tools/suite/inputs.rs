//! The files on which a witness's verdict depends.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use base::Result;

use super::project::FILE_NAME;
use crate::host::files;
use crate::witness::plan::{Description, LoadOptions, ModelFiles, Witness};
use crate::witness::script::{Evidence, Script};

#[derive(Default)]
pub struct Inputs {
    /// Absolute, with links followed.
    pub files: BTreeSet<PathBuf>,
    /// False where the witness cannot be loaded, so that it may depend on more.
    pub is_complete: bool,
}

impl Inputs {
    pub fn of(path: &Path, load_options: &LoadOptions) -> Self {
        let mut inputs = Self::beside(path);
        let witness = Script::read(&system::System, path, &load_options.limits).and_then(|script| {
            script.files.iter().for_each(|file| inputs.add(&file.path));
            for (_, evidence) in Description::of(&script).evidence {
                if let Evidence::Test { file, .. } = evidence {
                    inputs.add(&file.beside_script());
                }
            }
            Witness::load(script, load_options)
        });
        inputs.with(witness)
    }

    pub fn of_model(config: &Path, model: Result<ModelFiles>, load_options: &LoadOptions) -> Self {
        Self::beside(config).with(model.and_then(|model| model.load("explore", load_options)))
    }

    /// The file itself, and the project's settings above it.
    fn beside(path: &Path) -> Self {
        let path = files::real(path);
        let above = path.ancestors().skip(1).map(|folder| folder.join(FILE_NAME)).find(|file| file.is_file());
        Self { files: above.into_iter().chain([path]).collect(), is_complete: false }
    }

    fn with(mut self, witness: Result<Witness>) -> Self {
        match witness {
            Ok(witness) => self.add_specs(&witness),
            Err(error) => error.labels().iter().for_each(|label| self.add(&label.span.file.path)),
        }
        self
    }

    fn add_specs(&mut self, witness: &Witness) {
        self.is_complete = true;
        for variant in &witness.variants {
            variant.places.config.iter().for_each(|config| self.add(config));
            // Every place at which a module is looked for: a file that is removed there uncovers another.
            for place in &variant.places.search {
                if place.is_file() {
                    self.add(place);
                    continue;
                }
                let folder = files::real(place);
                let modules = variant.spec.modules().iter().map(|module| folder.join(format!("{}.tla", module.name)));
                modules.for_each(|module| self.add(&module));
            }
        }
    }

    fn add(&mut self, path: &Path) {
        self.files.insert(files::real(path));
    }
}
