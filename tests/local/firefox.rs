//! Firefox, driven over its Marionette protocol. `FIREFOX` names the program, if it is not `firefox-esr`.
#![cfg(unix)]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value as Json, json};
use tempfile::TempDir;

pub struct Firefox {
    child: Child,
    stream: BufReader<TcpStream>,
    _profile: TempDir,
}

impl Firefox {
    pub fn start() -> Self {
        let profile = tempfile::tempdir().unwrap();
        // With port 0 it takes a free one, and writes that into its profile.
        std::fs::write(profile.path().join("user.js"), r#"user_pref("marionette.port", 0);"#).unwrap();
        let mut command = Command::new(std::env::var_os("FIREFOX").unwrap_or("firefox-esr".into()));
        command.args(["--headless", "--marionette", "--no-remote", "--offline", "--profile"]).arg(profile.path());
        command.env("HOME", profile.path()).stdout(Stdio::null()).stderr(Stdio::null());
        let child = command.spawn().expect("Firefox should be installed; scripts/test does that");
        let port = (0..2400).find_map(|_| {
            std::thread::sleep(Duration::from_millis(50));
            std::fs::read_to_string(profile.path().join("MarionetteActivePort")).ok()?.trim().parse::<u16>().ok()
        });
        let stream = BufReader::new(TcpStream::connect(("127.0.0.1", port.expect("Firefox should start"))).unwrap());
        let mut firefox = Self { child, stream, _profile: profile };
        firefox.receive();
        firefox.call("WebDriver:NewSession", json!({}));
        firefox
    }

    pub fn navigate(&mut self, url: &str) {
        self.call("WebDriver:Navigate", json!({"url": url}));
    }

    pub fn evaluate(&mut self, expression: &str) -> Json {
        let script = json!({"script": format!("return {expression}"), "args": []});
        self.call("WebDriver:ExecuteScript", script)["value"].take()
    }

    fn call(&mut self, command: &str, parameters: Json) -> Json {
        let request = json!([0, 1, command, parameters]).to_string();
        self.stream.get_mut().write_all(format!("{}:{request}", request.len()).as_bytes()).unwrap();
        let mut answer = self.receive();
        assert!(answer[2].is_null(), "{request}: {answer}");
        answer[3].take()
    }

    fn receive(&mut self) -> Json {
        let mut length = Vec::new();
        self.stream.read_until(b':', &mut length).unwrap();
        let mut bytes = vec![0; String::from_utf8(length).unwrap().trim_end_matches(':').parse().unwrap()];
        self.stream.read_exact(&mut bytes).unwrap();
        serde_json::from_slice(&bytes).unwrap()
    }
}

impl Drop for Firefox {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
