//! Where generated modules go in a folder, beside copies of the modules that they extend.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use base::{Error, Result};

use super::{Model, imports};
use crate::witness::plan::Variant;

/// The text of each file, by its path in the folder.
pub type Layout = BTreeMap<PathBuf, String>;

/// Where variants have different modules of one name, each variant gets a folder of its own too.
pub fn layout(models: &[(&Variant, Model)]) -> Result<Layout> {
    let mut generated = Layout::new();
    let mut shared = Some(Layout::new());
    let mut apart = Layout::new();
    for (variant, model) in models {
        for file in [&model.module, &model.config].into_iter().chain(&model.second_config) {
            if generated.insert(file.path.clone(), file.text.clone()).is_some_and(|other| other != file.text) {
                let error = Error::input(format!("two modules would be named {}", model.name)).at(&variant.span);
                return Err(error.help("rename a variant, branch or seed"));
            }
            apart.insert(Path::new(&*variant.name).join(&file.path), file.text.clone());
        }
        for file in imports(variant) {
            let name = PathBuf::from(file.path.file_name().unwrap_or_default());
            apart.insert(Path::new(&*variant.name).join(&name), file.text.clone());
            let other = shared.as_mut().and_then(|shared| shared.insert(name, file.text.clone()));
            shared = shared.filter(|_| other.is_none_or(|other| other == file.text));
        }
    }
    generated.extend(shared.unwrap_or(apart));
    Ok(generated)
}
