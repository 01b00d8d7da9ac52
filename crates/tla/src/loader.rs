//! Loads a module with all that it imports, sharing work between loads.

use std::path::PathBuf;
use std::sync::Arc;

use base::{Error, Host, Limits, Name, Result, SourceFile, Span};
use indexmap::IndexMap;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::library::Library;
use super::syntax::{self, ModuleSyntax};
use super::{Module, Spec, resolve};

pub struct Loader {
    host: Arc<dyn Host>,
    limits: Limits,
    /// By absolute path, the text last seen there.
    sources: Mutex<FxHashMap<PathBuf, Arc<Source>>>,
    /// A file, and the one that it stands in for.
    stand_in: Option<[Arc<SourceFile>; 2]>,
}

struct Source {
    syntax: ModuleSyntax,
    resolved: Mutex<Option<Resolved>>,
}

/// A module as last resolved, which stands as long as its imports do.
struct Resolved {
    imports: Vec<Arc<Module>>,
    module: Arc<Module>,
}

/// Loads roots whose imports lie in the same places. Each import is looked for and read only once.
pub struct SearchPath<'a> {
    loader: &'a Loader,
    library: Library<'a>,
    found: FxHashMap<Name, Arc<Source>>,
}

/// One call of [`SearchPath::load`].
struct Load<'a, 'p> {
    path: &'p mut SearchPath<'a>,
    done: IndexMap<Name, Arc<Module>>,
    /// The names of the modules being loaded, outermost first.
    chain: Vec<Span>,
}

impl Loader {
    pub fn new(host: Arc<dyn Host>, limits: Limits) -> Self {
        Self { host, limits, sources: Mutex::default(), stand_in: None }
    }

    /// Reads `file` wherever it meets `original`, which stays as it is on disk.
    pub fn reading(self, file: Arc<SourceFile>, original: Arc<SourceFile>) -> Self {
        Self { stand_in: Some([file, original]), ..self }
    }

    /// Imports are looked for in the folders and jars of `search`, in order, then among the built-in modules.
    pub fn load(&self, root: Arc<SourceFile>, search: &[PathBuf]) -> Result<Arc<Spec>> {
        self.search_path(search)?.load(root)
    }

    pub fn search_path<'a>(&'a self, search: &'a [PathBuf]) -> Result<SearchPath<'a>> {
        Ok(SearchPath {
            loader: self,
            library: Library::open(&*self.host, search, self.limits)?,
            found: FxHashMap::default(),
        })
    }

    fn shared(&self, file: &Arc<SourceFile>) -> Result<Arc<Source>> {
        let path = self.host.canonical(base::folder_of(&file.path)).join(file.path.file_name().unwrap_or_default());
        let mut sources = self.sources.lock();
        if let Some(known) = sources.get(&path).filter(|known| known.syntax.file.text == file.text) {
            return Ok(known.clone());
        }
        let source = self.parse(file)?;
        sources.insert(path, source.clone());
        Ok(source)
    }

    fn parse(&self, file: &Arc<SourceFile>) -> Result<Arc<Source>> {
        let stand_in = self.stand_in.as_ref().filter(|[_, original]| original.text == file.text);
        let file = stand_in.map_or(file, |[stand_in, _]| stand_in);
        Ok(Arc::new(Source { syntax: syntax::module(file, &self.limits)?, resolved: Mutex::default() }))
    }
}

impl SearchPath<'_> {
    pub fn load(&mut self, root: Arc<SourceFile>) -> Result<Arc<Spec>> {
        let Loader { host, limits, .. } = self.loader;
        // A generated root may repeat a text and yet have other origins, so it is never shared.
        let source = if host.is_file(&root.path) { self.loader.shared(&root)? } else { self.loader.parse(&root)? };
        let mut load = Load { path: self, done: IndexMap::new(), chain: Vec::new() };
        let root = load.module(&source)?;
        Ok(Arc::new(Spec::new(root, load.done.into_values(), host.clone(), *limits)))
    }

    fn find(&mut self, import: &Span) -> Result<Arc<Source>> {
        if let Some(known) = self.found.get(import.text()) {
            return Ok(known.clone());
        }
        let source = self.loader.shared(&self.library.find(import)?)?;
        self.found.insert(import.text().into(), source.clone());
        Ok(source)
    }
}

impl Load<'_, '_> {
    fn module(&mut self, source: &Source) -> Result<Arc<Module>> {
        let ModuleSyntax { file, tree, imports } = &source.syntax;
        let name = file.span(tree.children[0].range.clone());
        check_name(&name)?;
        self.chain.push(name);
        let imports = imports.iter().map(|import| self.import(import)).collect::<Result<Vec<_>>>()?;
        self.chain.pop();
        let mut resolved = source.resolved.lock();
        if let Some(before) = &*resolved
            && before.imports.iter().zip(&imports).all(|(old, new)| Arc::ptr_eq(old, new))
        {
            return Ok(before.module.clone());
        }
        let module = resolve::module(file, tree, &imports)?;
        *resolved = Some(Resolved { imports, module: module.clone() });
        Ok(module)
    }

    fn import(&mut self, import: &Span) -> Result<Arc<Module>> {
        let (name, limits) = (import.text(), self.path.loader.limits);
        if let Some(module) = self.done.get(name) {
            return Ok(module.clone());
        }
        if let Some(first) = self.chain.iter().position(|outer| outer.text() == name) {
            let circle: String = self.chain[first..].iter().map(|outer| format!("{} -> ", outer.text())).collect();
            let error = Error::input(format!("modules import each other in a circle: {circle}{name}")).at(import);
            return Err(error.help("move what they share into a module of its own"));
        }
        if self.chain.len() >= limits.max_nesting {
            let what = format!("imports are nested more than {} deep", limits.max_nesting);
            return Err(Error::limit(what, "--max-nesting").at(import));
        }
        let source = self.path.find(import)?;
        let module = self.module(&source)?;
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
