//! Finds a module's text: in folders, in jars, or among the built-in ones.

use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::{Error, Host, Limits, Origin, Result, SourceFile, Span, did_you_mean};
use zip::ZipArchive;

use super::{operators, tokens};

macro_rules! modules {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../modules/", $name, ".tla")))),*] };
}

const BUILT_IN: &[(&str, &str)] = modules!(
    "Bags" "FiniteSets" "Integers" "Json" "Naturals" "Randomization" "RealTime" "Reals" "Sequences" "TLC" "TLCExt"
    "Toolbox" "FiniteSetTheorems" "NaturalsInduction" "SequenceTheorems" "WellFoundedInduction" "_Possible"
);

const COMMUNITY_MODULES: &str = "BagsExt Bitwise CSV Combinatorics DifferentialEquations DyadicRationals FiniteSetsExt \
    Folds Functions GraphViz Graphs HTML IOUtils Quorum Relation SVG SequencesExt ShiViz Statistics UndirectedGraphs \
    VectorClocks";

/// The folder that messages show for a built-in module.
const BUILT_IN_FOLDER: &str = "<built in>";

type Jar = ZipArchive<Cursor<Vec<u8>>>;

pub struct Library<'a> {
    host: &'a dyn Host,
    places: Vec<(&'a Path, Option<Jar>)>,
    limits: Limits,
}

pub fn is_built_in(file: &SourceFile) -> bool {
    file.path.starts_with(BUILT_IN_FOLDER)
}

/// Whether a module of this name serves proofs only, so that a spec can be checked without it.
fn is_for_proofs(name: &str) -> bool {
    name == "TLAPS" || ["Theorems", "Induction", "_proofs"].iter().any(|ending| name.ends_with(ending))
}

impl<'a> Library<'a> {
    pub fn open(host: &'a dyn Host, search: &'a [PathBuf], limits: Limits) -> Result<Self> {
        let open = |path: &Path| -> zip::result::ZipResult<_> { ZipArchive::new(Cursor::new(host.read(path)?)) };
        let place = |path: &'a PathBuf| match host.is_file(path).then(|| open(path)).transpose() {
            Ok(jar) => Ok((path.as_path(), jar)),
            Err(cause) => Err(Error::input(format!("cannot read {} as a jar: {cause}", path.display()))
                .help("a library is a jar or a folder of modules")),
        };
        Ok(Self { host, places: search.iter().map(place).collect::<Result<_>>()?, limits })
    }

    /// The module that this text names.
    pub fn find(&mut self, import: &Span) -> Result<Arc<SourceFile>> {
        let name = import.text();
        let file_name = format!("{name}.tla");
        for (place, jar) in &mut self.places {
            let path = place.join(&file_name);
            let found = match jar {
                Some(jar) => jar.index_for_name(&file_name).map(|index| unpack(jar, index, &path, &self.limits)),
                None => self.host.exists(&path).then(|| SourceFile::read(self.host, &path, &self.limits)),
            };
            if let Some(found) = found {
                return found.map_err(|error| error.at(import));
            }
        }
        let path = Path::new(BUILT_IN_FOLDER).join(file_name);
        match BUILT_IN.iter().find(|(known, _)| *known == name) {
            Some((_, text)) => Ok(SourceFile::new(path, text)),
            None if is_for_proofs(name) => Ok(SourceFile::new(path, &format!("---- MODULE {name} ----\n====\n"))),
            None => appended(import).ok_or_else(|| self.missing(import)),
        }
    }

    fn missing(&self, import: &Span) -> Error {
        let error = Error::input(format!("cannot find the module `{}`", import.text())).at(import);
        if COMMUNITY_MODULES.split(' ').any(|name| name == import.text()) {
            return error.help(
                "it is one of the CommunityModules (https://github.com/tlaplus/CommunityModules): \
                 name their jar or their `modules` folder with `-I PATH` or `library \"PATH\"`",
            );
        }
        let mut files = Vec::new();
        for (place, jar) in &self.places {
            files.extend(self.host.list(place));
            files.extend(jar.iter().flat_map(|jar| jar.file_names().flatten()).map(String::from));
        }
        let names = files.iter().filter_map(|file| file.strip_suffix(".tla"));
        let help = did_you_mean(import.text(), names.chain(BUILT_IN.iter().map(|(name, _)| *name))).unwrap_or_else(|| {
            let places = self.places.iter().map(|(place, _)| format!("{}, ", place.display()));
            let places: String = places.collect();
            format!("looked in {places}the built-in modules; name its folder or jar with `library \"PATH\"` or `-I PATH`")
        });
        error.help(help)
    }
}

/// TLC also takes a module that follows its importer in the same file. It becomes a file of its own.
fn appended(import: &Span) -> Option<Arc<SourceFile>> {
    let (name, file) = (import.text(), import.written().file);
    let (start, _) = tokens::headers(&file.text).skip(1).find(|(_, found)| *found == name)?;
    let span = file.span(start..file.text.len());
    let (text, path) = (span.text().to_owned(), file.path.with_file_name(format!("{name}.tla")));
    let origins = vec![Origin { range: 0..text.len(), span }];
    Some(SourceFile::generated(path, text, origins))
}

fn unpack(jar: &mut Jar, index: usize, path: &Path, limits: &Limits) -> Result<Arc<SourceFile>> {
    let mut bytes = Vec::new();
    let mut read = || jar.by_index(index)?.take(limits.max_file_bytes + 1).read_to_end(&mut bytes);
    match read() {
        Ok(length) if length as u64 > limits.max_file_bytes => {
            let what = format!("{} has more than {} bytes", path.display(), limits.max_file_bytes);
            Err(Error::limit(what, "--max-file-bytes"))
        }
        Ok(_) => SourceFile::decode(path, &bytes),
        Err(cause) => Err(Error::input(format!("cannot read {}: {cause}", path.display()))),
    }
}

/// The standard module that defines this name, for a hint.
pub fn built_in_home(name: &str) -> Option<&'static str> {
    let defines = |line: &str| {
        let words: Vec<_> = line.split(" == ").next().unwrap_or_default().split(' ').collect();
        match words[..] {
            [_, symbol, _] if !words[0].contains('(') => operators::any(symbol).is_some_and(|found| found.name == name),
            _ => line.contains(" == ") && words[0].split('(').next() == Some(name),
        }
    };
    BUILT_IN.iter().find(|(_, text)| text.lines().any(defines)).map(|(module, _)| *module)
}
