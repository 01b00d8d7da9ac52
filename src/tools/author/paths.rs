//! The paths in a script, which are relative to it, and so must change when its text goes into another file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::{Error, Limits, Result, SourceFile, Span};

use super::outline::{Outline, column_of, indented, words};
use crate::host::files;
use crate::host::files::{real, relative};
use crate::witness::script::format::format;
use crate::witness::script::relocate::quoted;
use crate::witness::script::tokens::Class;
use crate::witness::script::{Script, unquoted};

/// The text as it must be in another folder.
pub fn rebased(file: &Arc<SourceFile>, folder: &Path, limits: &Limits) -> Result<String> {
    if real(folder) == real(files::folder_of(&file.path)) {
        return Ok(file.text.clone());
    }
    let outline = Outline::of(file, limits)?;
    let named = outline.chunks.iter().filter_map(|chunk| named_by(&chunk.span));
    let edits = named.map(|(span, target)| (span.range(), quoted(&relative(&target, folder))));
    Ok(outline.edited(edits.collect()).text.clone())
}

/// The file or folder on this machine that a statement names, with the word that names it.
pub fn named_by(statement: &Span) -> Option<(Span, PathBuf)> {
    let (words, folder) = (words(statement), files::folder_of(&statement.file.path));
    let word = match (words[0].text, &words[1..]) {
        ("spec" | "include" | "config" | "library", [word])
        | ("evidence", [word, _])
        | ("source", [_, _, word, _, _]) => word,
        _ => return None,
    };
    let path = if word.class == Class::Text { unquoted(word.text) } else { format!("{}.tla", word.text) };
    let (mut target, start) = (folder.join(&path), statement.range().start);
    if words[0].text == "spec" && target.extension().is_none() {
        target.set_extension("tla");
    }
    // A URL, or a module that a library holds, is the same from everywhere.
    let is_local = Path::new(&path).is_relative() && target.exists();
    is_local.then(|| (statement.file.span(start + word.start..start + word.end()), target))
}

/// The script with the `include` that leads to another file replaced by the text that it brings.
pub fn inlined(file: &Arc<SourceFile>, wanted: &Path, limits: &Limits) -> Result<Arc<SourceFile>> {
    let outline = Outline::of(file, limits)?;
    for statement in outline.chunks.iter().map(|chunk| &chunk.span) {
        let Some(included) = included_by(statement, wanted, limits) else { continue };
        let text = rebased(&included, files::folder_of(&file.path), limits)?;
        let text = format(&SourceFile::new(&included.path, &text), limits)?;
        let lines = outline.lines_of(statement);
        let comment = file.text[statement.range().end..lines.end].trim();
        let text = if comment.is_empty() { text } else { format!("{comment}\n{text}") };
        return Ok(outline.edited(vec![(lines, indented(&text, column_of(statement)))]));
    }
    Err(Error::input(format!("{} cannot be written into {}", wanted.display(), file.path.display())))
}

/// The file that a statement includes, if the wanted one is that or lies behind it.
pub fn included_by(statement: &Span, wanted: &Path, limits: &Limits) -> Option<Arc<SourceFile>> {
    let [keyword, path] = words(statement)[..] else { return None };
    if keyword.text != "include" || path.class != Class::Text {
        return None;
    }
    let path = files::folder_of(&statement.file.path).join(unquoted(path.text));
    if real(&path) == real(wanted) {
        return crate::host::files::read(&path, limits).ok();
    }
    let script = Script::read(&system::System, &path, limits).ok()?;
    script.files.iter().any(|file| real(&file.path) == real(wanted)).then(|| script.file().clone())
}
