//! A language server for scripts. It runs the scripted steps on the embedded engine, and never TLC or an `explore`.

mod analysis;
mod completion;
mod definition;
mod hover;
mod places;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use analysis::Analysis;
use base::{Error, Result, SourceFile, Status};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self as told, Notification as _};
use lsp_types::request::{self as asked, Request as _};
use lsp_types::{
    CompletionOptions, DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams,
    DocumentFormattingParams, HoverProviderCapability, OneOf, PublishDiagnosticsParams, ServerCapabilities,
    TextDocumentItem, TextDocumentPositionParams, TextDocumentSyncKind, TextDocumentSyncOptions, TextEdit, Uri,
};
use serde_json::{Value as Json, from_value, json};
use system::interrupt;

use crate::tools::author::with_line_ends;
use crate::witness::check::Checker;
use crate::witness::script::format::format;
use crate::witness::seek::{SeekCache, SeekOptions};

/// The time for one `seek`. Its result is cached, so that only a change above it repeats the search.
const SEEK_BUDGET: Duration = Duration::from_secs(2);
/// For all the work on one edit or request.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
const BETWEEN_LOOKS_FOR_SIGNALS: Duration = Duration::from_millis(200);

struct Server {
    connection: Connection,
    checker: Checker,
    cache: SeekCache,
    buffers: BTreeMap<String, Buffer>,
}

struct Buffer {
    uri: Uri,
    version: i32,
    /// As the editor has it.
    text: String,
    file: Arc<SourceFile>,
    is_stale: bool,
    analysis: Analysis,
}

/// On standard input and output, until the client leaves.
pub fn serve(checker: Checker) -> Result<Status> {
    let broken = |cause: &dyn std::fmt::Display| {
        Error::input(format!("the language client broke the protocol: {cause}"))
            .help("an editor starts this command; see `tlawitness lsp --help`")
    };
    let (connection, threads) = Connection::stdio();
    let greeting = json!({"capabilities": capabilities(), "serverInfo": {"name": "tlawitness", "version": env!("CARGO_PKG_VERSION")}});
    let (id, _) = connection.initialize_start_while(|| !interrupt::requested()).map_err(|cause| broken(&cause))?;
    connection.initialize_finish_while(id, greeting, || !interrupt::requested()).map_err(|cause| broken(&cause))?;
    if !(Server { connection, checker, cache: SeekCache::default(), buffers: BTreeMap::new() }).listen() {
        return Ok(Status::Fail);
    }
    threads.join().map_err(|cause| broken(&cause))?;
    Ok(Status::Pass)
}

fn capabilities() -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::FULL),
        save: Some(true.into()),
        ..Default::default()
    };
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        completion_provider: Some(CompletionOptions::default()),
        hover_provider: Some(HoverProviderCapability::Simple(true)),
        definition_provider: Some(OneOf::Left(true)),
        document_formatting_provider: Some(OneOf::Left(true)),
        ..Default::default()
    }
}

impl Server {
    /// Whether the client asked it to shut down before it left.
    fn listen(mut self) -> bool {
        let mut is_shut_down = false;
        while !interrupt::requested() {
            // Edits that come faster than they can be checked are checked as one.
            let waiting = self.connection.receiver.recv_timeout(Duration::from_millis(2)).or_else(|_| {
                self.refresh();
                self.connection.receiver.recv_timeout(BETWEEN_LOOKS_FOR_SIGNALS)
            });
            match waiting {
                Ok(Message::Request(request)) => {
                    self.refresh();
                    let response = if is_shut_down {
                        Response::new_err(
                            request.id,
                            ErrorCode::InvalidRequest as i32,
                            "the server is shut down".into(),
                        )
                    } else {
                        is_shut_down = request.method == asked::Shutdown::METHOD;
                        self.answer(request)
                    };
                    self.send(response);
                }
                Ok(Message::Notification(note)) if note.method == told::Exit::METHOD => return is_shut_down,
                // The protocol has no reply to a malformed notification.
                Ok(Message::Notification(note)) => drop(self.handle_notification(note)),
                Ok(Message::Response(_)) => {}
                Err(silence) if silence.is_timeout() => {}
                Err(_) => return is_shut_down,
            }
        }
        false
    }

    fn handle_notification(&mut self, Notification { method, params }: Notification) -> serde_json::Result<()> {
        match method.as_str() {
            told::DidOpenTextDocument::METHOD => {
                let TextDocumentItem { uri, version, text, .. } =
                    from_value::<DidOpenTextDocumentParams>(params)?.text_document;
                let file = SourceFile::new(places::path(&uri), &text);
                self.touch(|buffer| buffer.analysis.has_read(&file.path));
                self.buffers.insert(
                    uri.to_string(),
                    Buffer { uri, version, text, file, is_stale: true, analysis: Analysis::default() },
                );
            }
            told::DidChangeTextDocument::METHOD => {
                let edit: DidChangeTextDocumentParams = from_value(params)?;
                let Some(buffer) = self.buffers.get_mut(edit.text_document.uri.as_str()) else { return Ok(()) };
                for change in edit.content_changes {
                    let offset = |position| places::offset(&buffer.text, position);
                    let range = change.range.map_or(0..buffer.text.len(), |range| {
                        offset(range.start)..offset(range.end).max(offset(range.start))
                    });
                    buffer.text.replace_range(range, &change.text);
                }
                let file = SourceFile::new(&buffer.file.path, &buffer.text);
                (buffer.file, buffer.version, buffer.is_stale) = (file.clone(), edit.text_document.version, true);
                self.touch(|buffer| buffer.analysis.has_read(&file.path));
            }
            told::DidCloseTextDocument::METHOD => {
                let uri = from_value::<DidCloseTextDocumentParams>(params)?.text_document.uri;
                if let Some(closed) = self.buffers.remove(uri.as_str()) {
                    self.touch(|buffer| buffer.analysis.has_read(&closed.file.path));
                }
                self.publish(PublishDiagnosticsParams::new(uri, Vec::new(), None));
            }
            told::DidSaveTextDocument::METHOD | told::DidChangeWatchedFiles::METHOD => self.touch(|_| true),
            _ => {}
        }
        Ok(())
    }

    fn touch(&mut self, is_affected: impl Fn(&Buffer) -> bool) {
        self.buffers.values_mut().for_each(|buffer| buffer.is_stale |= is_affected(buffer));
    }

    fn answer(&self, Request { id, method, params }: Request) -> Response {
        let at_place = |reply: &dyn Fn(&Buffer, usize) -> Json| {
            let TextDocumentPositionParams { text_document, position } = from_value(params.clone())?;
            let buffer = self.buffers.get(text_document.uri.as_str());
            Ok(buffer.map_or(Json::Null, |buffer| {
                with_time_limit(|| reply(buffer, places::offset(&buffer.file.text, position)))
            }))
        };
        let answer: serde_json::Result<Json> = match method.as_str() {
            asked::Shutdown::METHOD => Ok(Json::Null),
            asked::Completion::METHOD => at_place(&|buffer, offset| json!(self.completions(buffer, offset))),
            asked::HoverRequest::METHOD => at_place(&|buffer, offset| json!(hover::at(buffer, offset))),
            asked::GotoDefinition::METHOD => at_place(&|buffer, offset| json!(definition::at(buffer, offset))),
            asked::Formatting::METHOD => from_value(params).map(|params: DocumentFormattingParams| {
                json!(self.buffers.get(params.text_document.uri.as_str()).and_then(|buffer| self.formatting(buffer)))
            }),
            _ => {
                return Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("there is no method {method}"));
            }
        };
        match answer {
            Ok(answer) => Response::new_ok(id, answer),
            Err(cause) => Response::new_err(id, ErrorCode::InvalidParams as i32, cause.to_string()),
        }
    }

    fn formatting(&self, buffer: &Buffer) -> Option<Vec<TextEdit>> {
        let tidy = with_line_ends(&format(&buffer.file, &self.checker.load_options.limits).ok()?, &buffer.text);
        let whole = lsp_types::Range::new(Default::default(), places::position(&buffer.text, buffer.text.len()));
        Some((tidy != buffer.text).then(|| TextEdit::new(whole, tidy)).into_iter().collect())
    }

    /// A script is run once, however many of its files are open.
    fn refresh(&mut self) {
        let mut done: Vec<Analysis> = Vec::new();
        let stale: Vec<String> =
            self.buffers.iter().filter(|(_, buffer)| buffer.is_stale).map(|(uri, _)| uri.clone()).collect();
        for uri in stale {
            let buffer = &self.buffers[&uri];
            let host = self.host(&buffer.file);
            let known =
                done.iter().find(|done| done.host.iter().zip(&host).any(|(known, host)| known.path == host.path));
            let mut analysis = known.cloned().unwrap_or_else(|| with_time_limit(|| self.analyse(&buffer.file, host)));
            done.push(analysis.clone());
            let diagnostics = analysis.diagnostics(&buffer.file, &self.checker.load_options.limits);
            self.publish(PublishDiagnosticsParams::new(buffer.uri.clone(), diagnostics, Some(buffer.version)));
            analysis.witness = analysis.witness.or(buffer.analysis.witness.clone());
            self.buffers.entry(uri).and_modify(|buffer| (buffer.analysis, buffer.is_stale) = (analysis, false));
        }
    }

    fn open_files(&self) -> Vec<Arc<SourceFile>> {
        self.buffers.values().map(|buffer| buffer.file.clone()).collect()
    }

    fn seek_options(&self) -> SeekOptions<'_> {
        SeekOptions { budget: Some(SEEK_BUDGET), cache: Some(&self.cache), ..self.checker.seek_options() }
    }

    fn publish(&self, diagnostics: PublishDiagnosticsParams) {
        self.send(Notification::new(told::PublishDiagnostics::METHOD.to_owned(), diagnostics));
    }

    /// If the client has gone, the next read reports it.
    fn send(&self, message: impl Into<Message>) {
        let _ = self.connection.sender.send(message.into());
    }
}

/// Interrupts work that takes too long, such as a half-typed formula over a huge set.
fn with_time_limit<T>(work: impl FnOnce() -> T) -> T {
    let (finished, wait) = mpsc::channel::<()>();
    let alarm = std::thread::spawn(move || {
        (wait.recv_timeout(LONGEST_WAIT) == Err(RecvTimeoutError::Timeout)).then(interrupt::request)
    });
    let result = work();
    drop(finished);
    if alarm.join().is_ok_and(|rang| rang.is_some()) {
        interrupt::clear();
    }
    result
}
