//! Loads a module with all that it imports, parsing side by side and sharing work between loads.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::library::Library;
use super::syntax::{self, Node};
use super::text::Bare;
use super::{Module, Spec, resolve};
use crate::base::{Error, Limits, Name, Result, SourceFile, Span};

pub struct Loader {
    limits: Limits,
    /// The text last seen at each path.
    sources: Mutex<FxHashMap<PathBuf, Arc<Source>>>,
}

struct Source {
    bare: Bare,
    syntax: OnceLock<Result<Vec<Node>>>,
    /// The module as last resolved, and the imports that it was resolved against.
    resolved: Mutex<Option<(Vec<Arc<Module>>, Arc<Module>)>>,
}

/// One call of [`Loader::load`].
struct Load {
    limits: Limits,
    sources: FxHashMap<Name, Result<Arc<Source>>>,
    done: IndexMap<Name, Arc<Module>>,
    /// The imports being followed, outermost first.
    chain: Vec<Span>,
}

impl Loader {
    pub fn new(limits: Limits) -> Self {
        Self { limits, sources: Mutex::default() }
    }

    /// Imports are looked for in the folders and jars of `search`, in order, then among the built-in modules.
    pub fn load(&self, root: Arc<SourceFile>, search: &[PathBuf]) -> Result<Arc<Spec>> {
        let mut library = Library::open(search, self.limits)?;
        let root_name = root.path.file_stem().unwrap_or_default().to_string_lossy();
        // A generated root may repeat a text and yet have other origins, so it is never shared.
        let source = if root.path.is_file() { self.source(root.clone())? } else { Source::new(&root)? };
        let mut sources = FxHashMap::from_iter([(Name::from(root_name), Ok(source.clone()))]);
        let mut found = vec![source.clone()];
        let mut next = 0;
        while let Some(importer) = found.get(next).cloned() {
            next += 1;
            for import in &importer.bare.imports {
                sources.entry(import.text().into()).or_insert_with(|| {
                    let source = library.find(import).and_then(|file| self.source(file));
                    found.extend(source.iter().cloned());
                    source
                });
            }
        }
        found.retain(|source| source.syntax.get().is_none());
        found.sort_by_key(|source| source.bare.text.len());
        rayon::in_place_scope(|scope| {
            let longest = found.pop();
            for source in found.into_iter().rev() {
                scope.spawn(move |_| drop(source.syntax(&self.limits)));
            }
            longest.map(|source| drop(source.syntax(&self.limits)))
        });
        let mut load = Load { limits: self.limits, sources, done: IndexMap::new(), chain: Vec::new() };
        let root = load.module(&source)?;
        Ok(Arc::new(Spec::new(root, load.done.into_values(), self.limits)))
    }

    fn source(&self, file: Arc<SourceFile>) -> Result<Arc<Source>> {
        let mut sources = self.sources.lock();
        if let Some(known) = sources.get(&file.path).filter(|known| known.bare.file.text == file.text) {
            return Ok(known.clone());
        }
        let source = Source::new(&file)?;
        sources.insert(file.path.clone(), source.clone());
        Ok(source)
    }
}

impl Source {
    fn new(file: &Arc<SourceFile>) -> Result<Arc<Self>> {
        Ok(Arc::new(Self { bare: Bare::module(file)?, syntax: OnceLock::new(), resolved: Mutex::default() }))
    }

    fn syntax(&self, limits: &Limits) -> Result<&Node> {
        let units = self.syntax.get_or_init(|| syntax::parse(&self.bare, limits)).as_ref().map_err(Error::clone)?;
        units.first().ok_or_else(|| syntax::unexpected(&self.bare, self.bare.original(0..self.bare.text.len())))
    }
}

impl Load {
    fn module(&mut self, source: &Source) -> Result<Arc<Module>> {
        let (file, syntax) = (&source.bare.file, source.syntax(&self.limits)?);
        check_name(&file.span(syntax.children[0].range.clone()))?;
        let imports = source.bare.imports.iter().map(|import| self.import(import)).collect::<Result<Vec<_>>>()?;
        let mut resolved = source.resolved.lock();
        if let Some((before, module)) = &*resolved
            && before.iter().zip(&imports).all(|(old, new)| Arc::ptr_eq(old, new))
        {
            return Ok(module.clone());
        }
        let module = resolve::module(file, syntax, &imports)?;
        *resolved = Some((imports, module.clone()));
        Ok(module)
    }

    fn import(&mut self, import: &Span) -> Result<Arc<Module>> {
        let name = import.text();
        if let Some(module) = self.done.get(name) {
            return Ok(module.clone());
        }
        if let Some(first) = self.chain.iter().position(|outer| outer.text() == name) {
            let circle: String = self.chain[first..].iter().map(|outer| format!("{} -> ", outer.text())).collect();
            let error = Error::input(format!("modules import each other in a circle: {circle}{name}")).at(import);
            return Err(error.help("move what they share into a module of its own"));
        }
        if self.chain.len() >= self.limits.max_nesting {
            let what = format!("imports are nested more than {} deep", self.limits.max_nesting);
            return Err(Error::limit(what, "--max-nesting").at(import));
        }
        let source = self.sources[name].clone()?;
        self.chain.push(import.clone());
        let module = self.module(&source)?;
        self.chain.pop();
        self.done.insert(module.name.clone(), module.clone());
        Ok(module)
    }
}

fn check_name(name: &Span) -> Result<()> {
    let file_name = name.file.path.file_name().unwrap_or_default().to_string_lossy();
    match file_name.strip_suffix(".tla") {
        Some(stem) if stem != name.text() => {
            let error = Error::input(format!("the module `{}` is in a file named {file_name}", name.text())).at(name);
            Err(error.help(format!("name the module `{stem}`, or the file {}.tla", name.text())))
        }
        _ => Ok(()),
    }
}
