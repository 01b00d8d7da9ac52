//! A log's bytes to JSON objects, one line at a time, as often as a search needs them.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::{Error, Limits, Result, SourceFile};
use serde_json::{Map, Value as Json};

use crate::tools::trace::line::RecordPlace;

const FORMAT: &str = "a log has one JSON object on each line, in UTF-8";
const BOM: &[u8] = "\u{feff}".as_bytes();

pub struct LogFile {
    /// As messages show it.
    pub name: Arc<Path>,
    content: Content,
    longest_line: u64,
}

enum Content {
    File(PathBuf),
    /// A copy of what can be read only once.
    Copy(tempfile::TempPath),
    Text(Arc<[u8]>),
    /// The items of one JSON array, each on a line of its own, and the lines at which the file has them.
    Items(Arc<[u8]>, Vec<usize>),
}

pub struct Record {
    pub place: RecordPlace,
    pub fields: Map<String, Json>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    offset: u64,
    lines_above: usize,
}

pub struct Records<'a> {
    file: &'a LogFile,
    reader: BufReader<Box<dyn Source>>,
    pub position: Position,
}

trait Source: Read + Seek {}

impl<T: Read + Seek> Source for T {}

impl LogFile {
    /// `-` is standard input.
    pub fn open(path: &Path, limits: &Limits) -> Result<Self> {
        let unreadable = |cause| unreadable(path, &cause);
        let (name, content) = if path == Path::new("-") {
            (Path::new("standard input"), copy(path, std::io::stdin())?)
        } else if std::fs::metadata(path).map_err(unreadable)?.is_file() {
            system::note_read(path);
            (path, Content::File(path.to_owned()))
        } else {
            (path, copy(path, File::open(path).map_err(unreadable)?)?)
        };
        let file = Self { name: name.into(), content, longest_line: limits.max_file_bytes };
        let mut reader = file.records()?.reader;
        let start = reader.fill_buf().map_err(unreadable)?;
        if !start.strip_prefix(BOM).unwrap_or(start).trim_ascii_start().starts_with(b"[") {
            drop(reader);
            return Ok(file);
        }
        let mut text = String::new();
        if reader.take(limits.max_file_bytes + 1).read_to_string(&mut text).map_err(unreadable)? as u64
            > limits.max_file_bytes
        {
            let what = format!("{} is one JSON array of more than {} bytes", name.display(), limits.max_file_bytes);
            return Err(Error::limit(what, "--max-file-bytes"));
        }
        Self::of_text(&SourceFile::new(name, &text), limits)
    }

    pub fn of_text(file: &Arc<SourceFile>, limits: &Limits) -> Result<Self> {
        let is_array = file.text.trim_start().starts_with('[');
        let content = if is_array { items(file)? } else { Content::Text(file.text.as_bytes().into()) };
        Ok(Self { name: file.path.as_path().into(), content, longest_line: limits.max_file_bytes })
    }

    pub fn records(&self) -> Result<Records<'_>> {
        let open = |path: &Path| File::open(path).map_err(|cause| unreadable(&self.name, &cause));
        let source: Box<dyn Source> = match &self.content {
            Content::File(path) => Box::new(open(path)?),
            Content::Copy(path) => Box::new(open(path)?),
            Content::Text(bytes) | Content::Items(bytes, _) => Box::new(Cursor::new(bytes.clone())),
        };
        Ok(Records { file: self, reader: BufReader::new(source), position: Position::default() })
    }
}

impl Records<'_> {
    pub fn seek(&mut self, position: Position) -> Result<()> {
        let distance = position.offset as i64 - self.position.offset as i64;
        self.position = position;
        self.reader.seek_relative(distance).map_err(|cause| unreadable(&self.file.name, &cause))
    }

    /// The next line that is not blank.
    pub fn read(&mut self) -> Result<Option<Record>> {
        let (file, mut bytes) = (self.file, Vec::new());
        while bytes.strip_prefix(BOM).unwrap_or(&bytes).trim_ascii().is_empty() {
            system::interrupt::check()?;
            bytes.clear();
            let read = (&mut self.reader).take(file.longest_line + 1).read_until(b'\n', &mut bytes);
            let length = read.map_err(|cause| unreadable(&file.name, &cause))? as u64;
            if length == 0 {
                return Ok(None);
            }
            self.position =
                Position { offset: self.position.offset + length, lines_above: self.position.lines_above + 1 };
            if length > file.longest_line {
                let place = format!("{}:{}", file.name.display(), self.position.lines_above);
                return Err(Error::limit(
                    format!("{place} has more than {} bytes", file.longest_line),
                    "--max-file-bytes",
                ));
            }
        }
        let line = match &file.content {
            Content::Items(_, lines) => lines[self.position.lines_above - 1],
            _ => self.position.lines_above,
        };
        let bytes = bytes.strip_prefix(BOM).unwrap_or(&bytes).trim_ascii_end();
        let place = RecordPlace { file: file.name.clone(), line, text: String::from_utf8_lossy(bytes).into_owned() };
        match serde_json::from_slice(bytes) {
            Ok(Json::Object(fields)) => Ok(Some(Record { place, fields })),
            Ok(_) => Err(Error::input("each step of a log must be an object").at(&place.span()).help(FORMAT)),
            Err(cause) => Err(not_json(&place.span().file, line - 1, &cause, FORMAT)),
        }
    }
}

/// `lines_above` is the number of lines before the text that was parsed.
pub fn not_json(file: &Arc<SourceFile>, lines_above: usize, cause: &serde_json::Error, format: &str) -> Error {
    let at = file.offset(lines_above + cause.line(), cause.column());
    let why = cause.to_string();
    let error = Error::input(format!("this is not JSON: {}", why.split(" at line ").next().unwrap_or_default()));
    error.at(&file.span(at..at)).help(if cause.is_eof() { "the file may be cut short" } else { format })
}

fn items(file: &Arc<SourceFile>) -> Result<Content> {
    let whole = serde_json::from_str::<Vec<serde::de::IgnoredAny>>(&file.text);
    let count = whole.map_err(|cause| not_json(file, 0, &cause, FORMAT))?.len();
    let (mut text, mut lines, mut rest, mut line) = (String::new(), Vec::new(), file.text.as_str(), 1);
    for _ in 0..count {
        // A bracket or a comma comes before each item.
        let item = rest.trim_start()[1..].trim_start();
        let mut values = serde_json::Deserializer::from_str(item).into_iter::<serde::de::IgnoredAny>();
        values.next();
        line += rest[..rest.len() - item.len()].matches('\n').count();
        lines.push(line);
        let own;
        (own, rest) = item.split_at(values.byte_offset());
        line += own.matches('\n').count();
        text.extend(own.lines().map(str::trim).chain(["\n"]));
    }
    Ok(Content::Items(text.as_bytes().into(), lines))
}

/// The copying has a thread of its own, so that Ctrl-C is heard while a pipe is silent.
fn copy(name: &Path, mut source: impl Read + Send + 'static) -> Result<Content> {
    let failed = |cause| unreadable(name, &cause);
    let (mut file, path) = tempfile::NamedTempFile::new().map_err(failed)?.into_parts();
    let (sender, done) = std::sync::mpsc::channel();
    let work = move || drop(sender.send(std::io::copy(&mut source, &mut file).and_then(|_| file.flush())));
    std::thread::Builder::new().spawn(work).map_err(failed)?;
    loop {
        system::interrupt::check()?;
        if let Ok(copied) = done.recv_timeout(std::time::Duration::from_millis(25)) {
            return copied.map(|()| Content::Copy(path)).map_err(failed);
        }
    }
}

fn unreadable(path: &Path, cause: &std::io::Error) -> Error {
    Error::input(format!("cannot read {}: {cause}", path.display()))
}
