//! The engine of the playground. It answers a page's requests, in JSON, and runs in a browser as WebAssembly.
//!
//! `templates/play/engine.js` has the types of the requests and of their answers.

mod files;
mod hunt;
mod offers;
mod saving;
mod session;
#[cfg(test)]
mod tests;
mod track;
mod view;
#[cfg(target_arch = "wasm32")]
#[allow(unsafe_code)]
mod wasm;

use base::{Error, Result};
use serde_json::{Value as Json, json};

pub use self::files::{Files, Machine, normalized};
use self::session::{Position, Session};

/// The compiled engine holds this text, by which a program knows that the engine is of its own version.
pub const STAMP: &str = concat!("tlawitness playground ", env!("CARGO_PKG_VERSION"), ";");

#[derive(serde::Deserialize)]
#[serde(tag = "ask", rename_all = "snake_case")]
enum Request {
    Open {
        files: Files,
    },
    View {
        position: Position,
    },
    /// One of the offers of that position's view.
    Pick {
        position: Position,
        offer: usize,
    },
    Try {
        position: Position,
        line: String,
    },
    Judge {
        exercise: usize,
        steps: Vec<String>,
    },
    Hunt {
        position: Position,
        variant: usize,
        seconds: u64,
    },
    Save {
        position: Position,
    },
}

pub struct Playground {
    machine: Machine,
    /// Of the last files that could be opened.
    session: Option<Session>,
}

impl Playground {
    pub fn new(machine: Machine) -> Self {
        Self { machine, session: None }
    }

    /// `{"ok": answer}` or `{"error": error}`.
    pub fn answer(&mut self, request: &str) -> Json {
        let request = serde_json::from_str(request).map_err(|cause| Error::input(format!("bad request: {cause}")));
        match request.and_then(|request| self.handle(request)) {
            Ok(answer) => json!({"ok": answer}),
            Err(error) => json!({"error": view::error(&error)}),
        }
    }

    /// Runs the script, and sums up its verdict, its story and its exercises.
    pub fn open(&mut self, files: Files) -> Result<Json> {
        let (session, summary) = Session::open(files, self.machine)?;
        self.session = Some(session);
        Ok(summary)
    }

    fn handle(&mut self, request: Request) -> Result<Json> {
        match (request, &mut self.session) {
            (Request::Open { files }, _) => self.open(files),
            (_, None) => Err(Error::input("no script is open")),
            (Request::View { position }, Some(session)) => session.view(&position),
            (Request::Pick { position, offer }, Some(session)) => session.pick(&position, offer),
            (Request::Try { position, line }, Some(session)) => session.try_line(&position, &line),
            (Request::Judge { exercise, steps }, Some(session)) => session.judge(exercise, &steps),
            (Request::Hunt { position, variant, seconds }, Some(session)) => {
                let (track, stepper) = session.variant_at(&position, variant)?;
                hunt::hunt(stepper, &track, seconds)
            }
            (Request::Save { position }, Some(session)) => session.save(&position).map(Json::from),
        }
    }
}
