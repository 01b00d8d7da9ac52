//! Copies of all that the scripts read, each at a place in the bundle that says nothing of this machine.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use base::{Error, Result, SourceFile, Span};

use super::Files;
use crate::host::files;
use crate::host::tlc::Tlc;
use crate::output::emit::imports;
use crate::witness::plan::{LoadOptions, Variant, Witness};
use crate::witness::script::relocate::{quoted, relocated};
use crate::witness::script::{self, Declaration, Location, layout};
use crate::witness::verdict::Verdict;

/// A folder of the bundle, and where its files come from.
#[derive(Clone, Default, serde::Serialize)]
pub struct Origin {
    pub folder: String,
    pub url: Option<String>,
    pub commit: Option<String>,
    /// Whether `--source` gave its files, which are then not known to be the commit's.
    pub stand_in: bool,
    pub licences: Vec<String>,
}

pub struct Inputs<'a> {
    load_options: &'a LoadOptions,
    pub files: Files,
    /// By the real folder.
    origins: BTreeMap<PathBuf, Origin>,
    /// Each real file or folder that has a place in the bundle.
    places: BTreeMap<PathBuf, String>,
}

/// Where TLC finds a variant's modules in the bundle.
#[derive(Clone, Default)]
pub struct Search {
    pub folders: Vec<String>,
    pub jars: Vec<String>,
}

pub fn bytes(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|cause| Error::input(format!("cannot read {}: {cause}", path.display())))
}

impl<'a> Inputs<'a> {
    pub fn new(verdicts: &[Verdict], load_options: &'a LoadOptions) -> Self {
        let mut inputs = Self { load_options, files: Files::new(), origins: BTreeMap::new(), places: BTreeMap::new() };
        let scripts = verdicts.iter().flat_map(|verdict| &verdict.witness.script.files);
        let folders = scripts.map(|file| files::resolved(files::folder_of(&file.path)));
        let common =
            |all: PathBuf, next: PathBuf| all.ancestors().find(|up| next.starts_with(up)).unwrap_or(&all).to_owned();
        folders.reduce(common).into_iter().for_each(|top| inputs.add_origin(top, "witnesses", Origin::default()));
        let variants = verdicts.iter().flat_map(|verdict| &verdict.witness.variants);
        for (pin, folder) in variants.flat_map(|variant| &variant.places.sources) {
            let stand_in = load_options.sources.iter().any(|(name, _)| **name == *pin.name);
            // A local repository's address is a path of this machine.
            let is_remote = pin.url.contains("://") && !pin.url.starts_with("file:") || pin.url.contains('@');
            let url = if is_remote { pin.url.clone() } else { format!("the repository {}", pin.name) };
            let origin = Origin { url: Some(url), commit: Some(pin.commit.clone()), stand_in, ..Origin::default() };
            inputs.add_origin(files::resolved(folder), &format!("sources/{}", pin.name), origin);
        }
        inputs
    }

    /// Gives the place of the script.
    pub fn add(&mut self, witness: &Witness) -> Result<String> {
        let mut needed = Vec::new();
        for variant in &witness.variants {
            self.search(variant)?;
            let is_used = |library: &&PathBuf| {
                is_supporting_jar(library) || imports(variant).iter().any(|file| file.path.parent() == Some(library))
            };
            needed.extend(self.load_options.libraries.iter().filter(is_used));
        }
        let own = self.place(&witness.script.file().path);
        for file in &witness.script.files {
            let place = self.place(&file.path);
            let mut text = self.with_new_paths(witness, file, &place)?;
            for library in self.load_options.libraries.iter().filter(|library| place == own && needed.contains(library))
            {
                let path = path(&self.place(library), &place);
                text = format!("{}\nlibrary {}\n", text.trim_end_matches('\n'), quoted(&path));
            }
            self.files.insert(place, text.into());
        }
        Ok(own)
    }

    /// Copies the modules of a variant with their Java overrides, and the jars that TLC was given besides its own.
    pub fn search(&mut self, variant: &Variant) -> Result<Search> {
        let (mut search, modules) = (Search::default(), imports(variant));
        for entry in &variant.places.search {
            let mut found = modules.iter().filter(|file| file.path.parent() == Some(entry)).peekable();
            if found.peek().is_some() && entry.is_file() || is_supporting_jar(entry) {
                search.jars.push(self.copy(entry)?);
            } else if found.peek().is_some() {
                let paths = found.flat_map(|file| [file.path.clone(), file.path.with_extension("class")]);
                paths.filter(|path| path.is_file()).try_for_each(|path| self.copy(&path).map(drop))?;
                search.folders.push(self.place(entry));
            }
        }
        Ok(search)
    }

    pub fn finish(mut self) -> Result<(Files, Vec<Origin>)> {
        let mut origins = Vec::new();
        for (real, mut origin) in std::mem::take(&mut self.origins) {
            let inside = self.places.keys().filter(|path| path.starts_with(&real) && path.is_dir());
            let mut found: BTreeSet<PathBuf> = inside.flat_map(|folder| licences(folder)).collect();
            if found.is_empty() && origin.url.is_none() {
                // A licence further up covers these files only inside one repository, or for a library's `modules`.
                let top = real
                    .ancestors()
                    .position(|up| up.join(".git").exists())
                    .unwrap_or(usize::from(real.ends_with("modules")));
                found.extend(
                    real.ancestors().take(top + 1).map(licences).find(|some| !some.is_empty()).unwrap_or_default(),
                );
            }
            for licence in found {
                let name = plain(&licence.file_name().unwrap_or_default().to_string_lossy());
                let folder = self.places.get(files::folder_of(&licence)).filter(|_| licence.starts_with(&real));
                let place = format!("{}/{name}", folder.unwrap_or(&origin.folder));
                self.files.insert(place.clone(), bytes(&licence)?);
                origin.licences.push(place);
            }
            origins.push(origin);
        }
        origins.sort_by(|left, right| left.folder.cmp(&right.folder));
        Ok((self.files, origins))
    }

    /// The text of one file of a script, with each path leading to the copy.
    fn with_new_paths(&mut self, witness: &Witness, file: &std::sync::Arc<SourceFile>, place: &str) -> Result<String> {
        let mut edits = BTreeMap::new();
        let mut edit = |statement: &Span, location: &Location, target: &str| {
            let path = path(target, place);
            if location.source.is_some() || Path::new(&location.path) != path {
                edits.insert(statement.range().start, (statement.range(), relocated(statement, location, &path)));
            }
        };
        let inner = witness.script.statements.iter().flat_map(|statement| script::declarations(&statement.body));
        for (statement, declaration) in witness.script.declarations().chain(inner) {
            let Some(location) = declaration.location().filter(|_| statement.file.path == file.path) else { continue };
            let Some(mut real) = real_path(witness, location) else { continue };
            if matches!(declaration, Declaration::Spec(_)) {
                if location.source.is_none() && !location.span.text().starts_with('"') {
                    continue;
                }
                real.set_extension("tla");
            }
            if real.is_file() {
                edit(statement, location, &self.copy(&real)?);
            } else if real.is_dir() {
                let target = self.place(&real);
                if self.files.keys().all(|path| !path.starts_with(&format!("{target}/"))) {
                    self.files.insert(format!("{target}/.keep"), Vec::new());
                }
                edit(statement, location, &target);
            }
        }
        for chunk in layout::chunks(file, &self.load_options.limits)? {
            if let Some(location) = script::included(&chunk.span) {
                edit(&chunk.span, &location, &self.place(&location.beside_script()));
            }
        }
        let mut text = file.text.clone();
        edits.into_values().rev().for_each(|(range, new)| text.replace_range(range, &new));
        Ok(text)
    }

    fn copy(&mut self, path: &Path) -> Result<String> {
        let place = self.place(path);
        if !self.files.contains_key(&place) {
            self.files.insert(place.clone(), bytes(path)?);
        }
        Ok(place)
    }

    fn place(&mut self, path: &Path) -> String {
        let real = files::resolved(path);
        if !self.origins.keys().any(|top| real.starts_with(top)) {
            let top = if real.is_dir() { &real } else { files::folder_of(&real) };
            let name = plain(&top.file_name().unwrap_or_default().to_string_lossy());
            self.add_origin(top.to_owned(), &format!("specs/{name}"), Origin::default());
        }
        if let Some(place) = self.places.get(&real) {
            return place.clone();
        }
        let name = plain(&real.file_name().unwrap_or_default().to_string_lossy());
        let folder = self.place(files::folder_of(&real));
        self.claim(real, &format!("{folder}/"), &name)
    }

    fn add_origin(&mut self, real: PathBuf, wanted: &str, origin: Origin) {
        if !self.places.contains_key(&real) {
            let (above, name) = wanted.split_at(wanted.find('/').map_or(0, |slash| slash + 1));
            let folder = self.claim(real.clone(), above, name);
            self.origins.insert(real, Origin { folder, ..origin });
        }
    }

    /// Some file systems take names that differ only in case for one.
    fn claim(&mut self, real: PathBuf, folder: &str, name: &str) -> String {
        let numbered = (2..).map(|number| format!("{folder}{number}-{name}"));
        let mut places = std::iter::once(format!("{folder}{name}")).chain(numbered);
        let is_module = name.ends_with(".tla");
        let is_free = |place: &String| {
            self.places
                .values()
                .all(|taken| if is_module { taken != place } else { !taken.eq_ignore_ascii_case(place) })
        };
        let place = places.find(is_free).unwrap_or_default();
        self.places.insert(real, place.clone());
        place
    }
}

/// Which classes a run loads from such a jar cannot be told beforehand.
fn is_supporting_jar(place: &Path) -> bool {
    place.is_file() && !Tlc::is_in(place)
}

/// Nothing for a path in a source that no variant uses.
fn real_path(witness: &Witness, location: &Location) -> Option<PathBuf> {
    let Some(name) = &location.source else { return Some(location.beside_script()) };
    let holds_it = |variant: &&std::sync::Arc<Variant>| {
        let statement = witness.script.statements.iter().find(|statement| statement.span == variant.span);
        statement.is_some_and(|block| {
            script::declarations(&block.body)
                .any(|(_, own)| own.location().is_some_and(|own| own.span == location.span))
        })
    };
    // Each variant may pin its own commit under one name.
    let variants = witness.variants.iter().filter(holds_it).chain(&witness.variants);
    let mut sources = variants.flat_map(|variant| &variant.places.sources);
    sources.find(|(pin, _)| *pin.name == *name.text()).map(|(_, folder)| folder.join(&location.path))
}

/// From the folder of the file `from`.
fn path(target: &str, from: &str) -> PathBuf {
    files::path_from(Path::new(target), Path::new(from).parent().unwrap_or(Path::new("")))
}

/// A name that needs no quoting in a shell, a classpath, a link or a list of checksums.
fn plain(name: &str) -> String {
    let name = name.replace(|it: char| !it.is_ascii_alphanumeric() && !"._-".contains(it), "_");
    if name.is_empty() { "_".into() } else { name }
}

fn licences(folder: &Path) -> Vec<PathBuf> {
    let is_licence = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
        let stem = name.split(['.', '-', '_']).next().unwrap_or_default();
        ["LICENSE", "LICENCE", "COPYING", "NOTICE", "UNLICENSE"].contains(&stem)
            && !name.ends_with(".TLA")
            && path.is_file()
    };
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).filter(is_licence).collect()
}
