//! A client of the language server, over its standard input and output.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

pub struct Editor {
    server: Child,
    output: BufReader<ChildStdout>,
    /// Of the last request or edit.
    count: i32,
}

pub fn uri(path: &Path) -> String {
    let escaped = percent_encoding::utf8_percent_encode(path.to_str().unwrap(), percent_encoding::NON_ALPHANUMERIC);
    format!("file://{}", escaped.to_string().replace("%2F", "/").replace("%2E", "."))
}

impl Editor {
    pub fn start(command: &mut Command) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut editor = Self { output: BufReader::new(server.stdout.take().unwrap()), server, count: 0 };
        let greeting = editor.ask("initialize", json!({"capabilities": {}}));
        assert_eq!(greeting["result"]["capabilities"]["hoverProvider"], true);
        editor.tell("initialized", json!({}));
        editor
    }

    /// Gives the file's diagnostics.
    pub fn open(&mut self, path: &Path, text: &str) -> Vec<Value> {
        let document = json!({"uri": uri(path), "languageId": "tlawitness", "version": self.next(), "text": text});
        self.tell("textDocument/didOpen", json!({"textDocument": document}));
        self.diagnostics(path)
    }

    /// Gives the diagnostics of the file that is `watched`.
    pub fn edit(&mut self, path: &Path, text: &str, watched: &Path) -> Vec<Value> {
        // The answer comes after every diagnostic that is still on its way.
        self.ask("workspace/symbol", json!({"query": ""}));
        let document = json!({"uri": uri(path), "version": self.next()});
        self.tell("textDocument/didChange", json!({"textDocument": document, "contentChanges": [{"text": text}]}));
        self.diagnostics(watched)
    }

    pub fn ask_at(&mut self, method: &str, path: &Path, line: usize, character: usize) -> Value {
        let place = json!({"textDocument": {"uri": uri(path)}, "position": {"line": line, "character": character}});
        self.ask(&format!("textDocument/{method}"), place)["result"].take()
    }

    /// Gives the whole response.
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let id = self.next();
        self.send(&json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        self.wait_for(|message| message["id"] == id)
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        self.send(&json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    pub fn leave(mut self) {
        assert!(self.ask("shutdown", Value::Null)["error"].is_null());
        self.tell("exit", Value::Null);
        assert!(self.server.wait().unwrap().success());
    }

    fn diagnostics(&mut self, path: &Path) -> Vec<Value> {
        let is_for_it = |message: &Value| {
            message["method"] == "textDocument/publishDiagnostics" && message["params"]["uri"] == uri(path)
        };
        self.wait_for(is_for_it)["params"]["diagnostics"].as_array().unwrap().clone()
    }

    fn next(&mut self) -> i32 {
        self.count += 1;
        self.count
    }

    fn send(&mut self, message: &Value) {
        let body = message.to_string();
        write!(self.server.stdin.as_mut().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let mut header = String::new();
            self.output.read_line(&mut header).unwrap();
            let mut body = vec![0; header.strip_prefix("Content-Length: ").unwrap().trim().parse().unwrap()];
            self.output.read_line(&mut header).unwrap();
            self.output.read_exact(&mut body).unwrap();
            let message = serde_json::from_slice(&body).unwrap();
            if is_wanted(&message) {
                return message;
            }
        }
    }
}
