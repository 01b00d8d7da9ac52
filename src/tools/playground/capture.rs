//! The files that a witness reads, under paths that lead to each other as before and say nothing else of this machine.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::{Result, SourceFile, folder_of};

use crate::play::{Files, normalized};
use crate::witness::plan::{LoadOptions, Witness};
use crate::witness::script::Evidence;

pub fn files(witness: &Witness, load_options: &LoadOptions) -> Result<Files> {
    let mut files = Files::default();
    // Each folder that stands by itself, with its name in the page.
    let mut roots: Vec<(PathBuf, String)> = Vec::new();
    for (pin, folder) in witness.variants.iter().flat_map(|variant| &variant.places.sources) {
        let name = format!("sources/{}", pin.name);
        files.sources.insert(pin.name.to_string(), name.clone());
        roots.push((absolute(folder), name));
    }
    files.libraries = (1..=load_options.libraries.len()).map(|number| format!("libraries/{number}")).collect();
    files.folders.extend(files.libraries.iter().chain(files.sources.values()).cloned());

    let (mut texts, mut folders): (Vec<Arc<SourceFile>>, Vec<&Path>) = (witness.script.files.clone(), Vec::new());
    for variant in &witness.variants {
        let search = &variant.places.search;
        let times = |place: &Path, list: &[PathBuf]| list.iter().filter(|entry| *entry == place).count();
        let is_scripts_own = |place: &Path| times(place, search) > times(place, &load_options.libraries);
        folders.extend(search.iter().map(PathBuf::as_path).filter(|place| is_scripts_own(place)));
        let modules = variant.spec.modules().iter().filter(|module| !module.built_in && !module.file.is_generated());
        for file in modules.map(|module| &module.file) {
            let (folder, name) = (folder_of(&file.path), file.path.file_name().unwrap_or_default().to_string_lossy());
            let library = load_options.libraries.iter().position(|library| library == folder);
            files.texts.extend(library.map(|at| (format!("{}/{name}", files.libraries[at]), file.text.clone())));
            texts.extend((library.is_none() || is_scripts_own(folder)).then(|| file.clone()));
        }
        texts.extend(variant.places.config.iter().map(|path| load_options.read(path)).collect::<Result<Vec<_>>>()?);
    }
    let mut texts: Vec<(PathBuf, String)> =
        texts.iter().map(|file| (absolute(&file.path), file.text.clone())).collect();
    // Of a test that is cited, the page needs only the cited words, which the script has anyway.
    let mut cited: indexmap::IndexMap<PathBuf, String> = Default::default();
    for (_, evidence) in &witness.description.evidence {
        if let Evidence::Test { file, text } = evidence {
            let path = file.beside_script();
            if load_options.read(&path).is_ok_and(|found| found.text.contains(text)) {
                *cited.entry(absolute(&path)).or_default() += &format!("{text}\n");
            }
        }
    }
    texts.extend(cited);

    let folders: Vec<PathBuf> = folders.into_iter().map(absolute).collect();
    let script = absolute(&witness.script.file().path);
    let mut common = folder_of(&script).to_owned();
    let is_in_source = |path: &Path| roots.iter().any(|(root, _)| path.starts_with(root));
    for path in texts.iter().map(|(path, _)| path).chain(&folders).filter(|path| !is_in_source(path)) {
        while !path.starts_with(&common) && common.pop() {}
    }
    roots.insert(0, (common, "files".to_owned()));
    // With `--source`, a file may lie both in a source and near the script.
    let names = |path: &Path| -> Vec<String> {
        roots
            .iter()
            .filter_map(|(root, name)| Some(normalized(&Path::new(name).join(path.strip_prefix(root).ok()?))))
            .collect()
    };
    files.script = names(&script).swap_remove(0);
    files.folders.extend(folders.iter().flat_map(|folder| names(folder)));
    for (path, text) in texts {
        for name in names(&path) {
            files.texts.entry(name).or_insert_with(|| text.clone());
        }
    }
    Ok(files)
}

fn absolute(path: &Path) -> PathBuf {
    normalized(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned())).into()
}
