//! A script's text to a syntax tree with spans. Knows nothing of specs or engines.

pub mod format;
pub mod forms;
mod grammar;
pub mod layout;
mod parse;
mod placement;
pub mod relocate;
mod rules;
mod syntax;
pub mod tokens;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::{Error, Host, Limits, Result, SourceFile, Span};
use indexmap::IndexMap;
use parse::Line;
pub use parse::{call, tuple, unquoted};
pub use syntax::*;

impl Script {
    pub fn read(host: &dyn Host, path: &Path, limits: &Limits) -> Result<Self> {
        Self::parse(host, SourceFile::read(host, path, limits)?, limits)
    }

    /// Reads the files that it includes.
    pub fn parse(host: &dyn Host, file: Arc<SourceFile>, limits: &Limits) -> Result<Self> {
        Self::parse_among(host, file, &[], limits)
    }

    /// The texts of `open`, whose paths are canonical, stand in for the included files with those paths.
    pub fn parse_among(
        host: &dyn Host,
        file: Arc<SourceFile>,
        open: &[Arc<SourceFile>],
        limits: &Limits,
    ) -> Result<Self> {
        let real = host.canonical(&file.path);
        let files = IndexMap::from([(file.path.clone(), (file.clone(), real.clone()))]);
        let mut reader = Reader { host, limits, open, files, including: vec![real], count: 0, bytes: 0 };
        let statements = reader.file(&file, 0)?;
        placement::check(&statements)?;
        Ok(Self { files: reader.files.into_values().map(|(file, _)| file).collect(), statements })
    }
}

impl Location {
    /// The path, taken from the file that it stands in.
    pub fn beside_script(&self) -> PathBuf {
        self.span.file.path.parent().unwrap_or(Path::new("")).join(&self.path)
    }
}

struct Reader<'a> {
    host: &'a dyn Host,
    limits: &'a Limits,
    open: &'a [Arc<SourceFile>],
    /// By the path under which each is included, with its canonical path. Each is read once.
    files: IndexMap<PathBuf, (Arc<SourceFile>, PathBuf)>,
    including: Vec<PathBuf>,
    count: usize,
    bytes: u64,
}

impl Reader<'_> {
    /// `depth` is the number of blocks around the file.
    fn file(&mut self, file: &Arc<SourceFile>, depth: usize) -> Result<Vec<Statement>> {
        let chunks = layout::chunks(file, self.limits)?;
        let mut top = Vec::new();
        let mut open: Vec<Statement> = Vec::new();
        for chunk in chunks {
            let (opens_block, layout::Chunk { span, form, caption }) = (chunk.opens_block(), chunk);
            self.count += 1;
            if self.count > self.limits.max_steps {
                let what = format!("the script has more than {} statements", self.limits.max_steps);
                return Err(Error::limit(what, "--max-steps").at(&span));
            }
            let declaration = open.last_mut().and_then(|block| match &mut block.kind {
                Kind::Declaration(declaration) => Some(declaration),
                _ => None,
            });
            let finished = match (parse::line(&span, form)?, declaration) {
                (Line::End, _) => vec![open.pop().ok_or_else(|| stray_end(&span))?],
                (Line::PicturePart(part, value), Some(Declaration::Picture(picture))) => {
                    set_part(picture, part, value)?;
                    continue;
                }
                (line, Some(Declaration::Log(mapping))) => {
                    mapping.rules.push(log_rule(line, &span)?);
                    continue;
                }
                (Line::PicturePart(..) | Line::LogRule(_), None) | (_, Some(_)) => {
                    let error =
                        Error::input("a picture holds `label`, `cells`, `mark` and `highlight` lines").at(&span);
                    return Err(error.help("close the picture with `end` before this line"));
                }
                (Line::Include(location), None) => self.include(&location, depth + open.len())?,
                (Line::Statement(kind), None) => {
                    let statement = Statement { id: StatementId(self.count), span, caption, kind, body: Vec::new() };
                    if opens_block {
                        self.check_depth(depth + open.len(), &statement.span)?;
                        open.push(statement);
                        continue;
                    }
                    vec![statement]
                }
            };
            open.last_mut().map_or(&mut top, |block| &mut block.body).extend(finished);
        }
        match open.last() {
            Some(block) => Err(Error::input("this block is never closed").at(&block.span).help("add its `end`")),
            None => Ok(top),
        }
    }

    fn check_depth(&self, depth: usize, header: &Span) -> Result<()> {
        if depth < self.limits.max_nesting {
            return Ok(());
        }
        Err(Error::limit(format!("blocks nest more than {} deep", self.limits.max_nesting), "--max-nesting").at(header))
    }

    fn include(&mut self, location: &Location, depth: usize) -> Result<Vec<Statement>> {
        let path = location.beside_script();
        let (file, real) = self.read(&path).map_err(|error| {
            let help = error.hint().unwrap_or("a path is relative to the file that it stands in").to_owned();
            error.at(&location.span).help(help)
        })?;
        if self.including.contains(&real) {
            let error = Error::input(format!("{} includes itself", path.display())).at(&location.span);
            return Err(error.help("move what the files share into a third one"));
        }
        if self.including.len() > self.limits.max_include_depth {
            let what = format!("includes nest more than {} deep", self.limits.max_include_depth);
            return Err(Error::limit(what, "--max-include-depth").at(&location.span));
        }
        self.bytes += file.text.len() as u64;
        if self.bytes > self.limits.max_file_bytes {
            let what = format!("the included text has more than {} bytes", self.limits.max_file_bytes);
            return Err(Error::limit(what, "--max-file-bytes").at(&location.span));
        }
        self.including.push(real);
        let statements = self.file(&file, depth);
        self.including.pop();
        statements
    }

    fn read(&mut self, path: &Path) -> Result<(Arc<SourceFile>, PathBuf)> {
        if !self.files.contains_key(path) {
            let real = self.host.canonical(path);
            let open = self.open.iter().find(|open| open.path == real).cloned();
            let file = open.map_or_else(|| SourceFile::read(self.host, path, self.limits), Ok)?;
            self.files.insert(path.to_owned(), (file, real));
        }
        Ok(self.files[path].clone())
    }
}

/// The file that a statement with this text includes, if it is an `include`.
pub fn included(text: &Span) -> Option<Location> {
    let line = text.text().starts_with("include").then(|| parse::line(text, forms::named("include")?).ok())??;
    if let Line::Include(location) = line { Some(location) } else { None }
}

fn log_rule(line: Line, span: &Span) -> Result<LogRule> {
    match line {
        Line::LogRule(rule) => Ok(rule),
        Line::Statement(Kind::Assertion { only, assertion: Assertion::Expect(text) }) if only.is_empty() => {
            Ok(LogRule::Expect(text))
        }
        _ => {
            let error = Error::input("a log mapping holds `skip`, `order`, `hidden`, `when` and `expect` lines");
            Err(error.at(span).help("close the mapping with `end` before this line"))
        }
    }
}

fn stray_end(span: &Span) -> Error {
    Error::input("this `end` closes nothing").at(span).help("a step of an action named `end` is written `do end`")
}

fn set_part(picture: &mut Picture, part: &str, value: Span) -> Result<()> {
    let slot = match part {
        "label" => &mut picture.label,
        "cells" => &mut picture.cells,
        "mark" => &mut picture.mark,
        _ => &mut picture.highlight,
    };
    match slot.replace(value.clone()) {
        Some(first) => {
            let error = Error::input(format!("the picture has two `{part}` lines")).at(&value);
            Err(error.label(&first, "the first").help("keep one"))
        }
        None => Ok(()),
    }
}
