//! The files on which a witness's verdict depends.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::project::FILE_NAME;
use crate::host::files;
use crate::witness::plan::{Description, LoadOptions, Witness};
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
        let mut inputs = Self::default();
        inputs.add(path);
        let above =
            files::real(path).ancestors().skip(1).map(|folder| folder.join(FILE_NAME)).find(|file| file.is_file());
        inputs.files.extend(above);
        let witness = Script::read(&system::System, path, &load_options.limits).and_then(|script| {
            script.files.iter().for_each(|file| inputs.add(&file.path));
            for (_, evidence) in Description::of(&script).evidence {
                if let Evidence::Test { file, .. } = evidence {
                    inputs.add(&file.beside_script());
                }
            }
            Witness::load(script, load_options)
        });
        match witness {
            Ok(witness) => inputs.add_specs(&witness),
            Err(error) => error.labels().iter().for_each(|label| inputs.add(&label.span.file.path)),
        }
        inputs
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
