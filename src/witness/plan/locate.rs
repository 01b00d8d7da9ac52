//! Where a variant's spec, cfg and libraries are.

use std::path::{Component, Path, PathBuf};

use base::{Error, Name, Result, Span, did_you_mean};
use base::{FileKind, Host, folder_of};

use super::LoadOptions;
use super::declared::Declared;
use crate::witness::script::{Declaration, Location};

/// A `source` line.
#[derive(Clone, Debug)]
pub struct Pin {
    pub name: Name,
    /// A relative path is relative to the file of `span`.
    pub url: String,
    pub commit: String,
    pub span: Span,
}

/// Where pinned repositories are kept.
pub trait Sources: Send + Sync {
    /// Refuses an address or a commit that could not be fetched.
    fn validate(&self, pin: &Pin) -> Result<()>;

    /// The folder that holds the commit's files, if there is one.
    fn checkout(&self, pin: &Pin) -> Result<Option<PathBuf>>;
}

#[derive(Clone, Debug)]
pub struct Places {
    /// The spec's root module.
    pub module: Name,
    /// Folders and jars, in the order in which they are searched.
    pub search: Vec<PathBuf>,
    pub config: Option<PathBuf>,
    /// The sources that were used, each with the folder that holds it.
    pub sources: Vec<(Pin, PathBuf)>,
}

pub fn pin(span: &Span, declaration: &Declaration) -> Option<Pin> {
    let Declaration::Source { name, url, commit } = declaration else { return None };
    Some(Pin { name: name.text().into(), url: url.clone(), commit: commit.clone(), span: span.clone() })
}

impl Places {
    pub(super) fn find(declared: &Declared, spec: &Location, load_options: &LoadOptions) -> Result<Self> {
        let host = &*load_options.host;
        let pins: Vec<Pin> = declared.sources.iter().filter_map(|(span, source)| pin(span, source)).collect();
        let mut places = Self { module: "".into(), search: Vec::new(), config: None, sources: Vec::new() };
        let mut file = places.path(spec, &pins, load_options)?;
        if file.extension().is_none() {
            file.set_extension("tla");
        }
        let is_bare_name = !spec.span.text().starts_with('"') && spec.source.is_none();
        if file.extension().is_none_or(|extension| extension != "tla") || !is_bare_name && !host.is_file(&file) {
            return Err(missing(host, "module", &file, spec));
        }
        places.module = file.file_stem().unwrap_or_default().to_string_lossy().into();
        places.search.push(folder_of(&file).to_owned());
        for library in &declared.libraries {
            let path = places.path(library, &pins, load_options)?;
            if !host.exists(&path) {
                return Err(missing(host, "library", &path, library));
            }
            places.search.push(path);
        }
        places.search.extend(load_options.libraries.iter().cloned());
        // A `define` may instantiate a module that lies beside the script.
        let beside_script = folder_of(&spec.span.file.path).to_owned();
        if !places.search.contains(&beside_script) && !spec.span.file.is_generated() {
            places.search.push(beside_script);
        }
        places.config = declared.config.map(|config| places.path(config, &pins, load_options)).transpose()?;
        Ok(places)
    }

    fn path(&mut self, location: &Location, pins: &[Pin], load_options: &LoadOptions) -> Result<PathBuf> {
        let Some(source) = &location.source else { return Ok(location.beside_script()) };
        let Some(pin) = pins.iter().find(|pin| *pin.name == *source.text()) else {
            let nearest = did_you_mean(source.text(), pins.iter().map(|pin| &*pin.name));
            let error = Error::input(format!("no source is named `{}`", source.text())).at(source);
            return Err(error.help(nearest.unwrap_or(r#"declare it: source NAME git "URL" at "COMMIT""#.into())));
        };
        if !stays_inside(Path::new(&location.path)) {
            let error = Error::input("this path leads out of its source").at(&location.span);
            return Err(error.help("write it from the top of the repository"));
        }
        if let Some((_, folder)) = self.sources.iter().find(|(known, _)| known.name == pin.name) {
            return Ok(folder.join(&location.path));
        }
        let folder = checkout(pin, load_options)?;
        self.sources.push((pin.clone(), folder.clone()));
        Ok(folder.join(&location.path))
    }
}

fn checkout(pin: &Pin, load_options: &LoadOptions) -> Result<PathBuf> {
    if let Some((_, folder)) = load_options.sources.iter().rfind(|(name, _)| **name == *pin.name) {
        load_options.repositories.validate(pin)?;
        if !matches!(load_options.host.file_kind(folder), Ok(FileKind::Folder)) {
            let message = format!("the source `{}` is missing: {} is not a folder", pin.name, folder.display());
            return Err(Error::no_verdict(message).at(&pin.span).help("correct the --source option"));
        }
        return Ok(folder.clone());
    }
    match load_options.repositories.checkout(pin)? {
        Some(folder) => Ok(folder),
        None => {
            let error = Error::no_verdict(format!("the source `{}` has not been fetched", pin.name)).at(&pin.span);
            Err(error
                .help(format!("run `tlawitness fetch` on the script, or add --fetch or --source {}=DIR", pin.name)))
        }
    }
}

fn stays_inside(path: &Path) -> bool {
    let deeper = |depth: usize, component| match component {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    };
    path.components().try_fold(0, deeper).is_some()
}

fn missing(host: &dyn Host, what: &str, path: &Path, location: &Location) -> Error {
    let siblings = host.list(folder_of(path));
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let help = did_you_mean(&name, siblings.iter().map(String::as_str));
    let error = Error::input(format!("there is no {what} at {}", path.display())).at(&location.span);
    error.help(help.unwrap_or("a path is relative to the file that it stands in, or to its source".into()))
}
