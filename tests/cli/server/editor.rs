//! A scripted editor, which talks to `slotlint server` over standard input and output.

use std::io::BufReader;
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use lsp_server::{Message, Notification, Request, ResponseError};
use serde_json::{Value, json};
use slotlint_report::text::uri_path;

use crate::support::Scratch;

/// Only so that a server that says nothing fails its test instead of hanging it.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Editor {
    pub scratch: Scratch,
    /// Every notification and request from the server so far.
    pub heard: Vec<(String, Value)>,
    server: Child,
    messages: Receiver<Message>,
    counter: i32,
}

impl Editor {
    pub fn start(files: &[(&str, &str)]) -> Editor {
        Editor::start_in(Scratch::with(files), "", json!({}))
    }

    pub fn start_in(scratch: Scratch, folder: &str, capabilities: Value) -> Editor {
        let mut command = scratch.command(&["server"]);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            let mut read = std::iter::from_fn(|| Message::read(&mut output).unwrap());
            read.try_for_each(|message| sender.send(message).ok())
        });
        let mut editor = Editor { scratch, heard: Vec::new(), server, messages, counter: 0 };
        let params = json!({"rootUri": editor.uri(folder), "capabilities": capabilities});
        editor.request("initialize", params).unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, path: &str) -> String {
        let path = self.scratch.path(path).to_string_lossy().replace('\\', "/");
        format!("file:///{}", uri_path(path.trim_start_matches('/')))
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params).into());
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        self.counter += 1;
        self.send(Request::new(self.counter.into(), method.into(), params).into());
        loop {
            if let Message::Response(response) = self.receive() {
                return response.response_result;
            }
        }
    }

    pub fn open(&mut self, path: &str, text: &str) {
        let document = json!({"uri": self.uri(path), "languageId": "", "version": 0, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub fn change(&mut self, path: &str, text: &str) {
        self.counter += 1;
        let document = json!({"uri": self.uri(path), "version": self.counter});
        let params = json!({"textDocument": document, "contentChanges": [{"text": text}]});
        self.notify("textDocument/didChange", params);
    }

    /// For the notifications that take only a document, such as `didSave`.
    pub fn notify_about(&mut self, path: &str, event: &str) {
        let params = json!({"textDocument": {"uri": self.uri(path)}});
        self.notify(&format!("textDocument/{event}"), params);
    }

    /// The parameters of the next such message that the test accepts.
    pub fn wait_for(&mut self, method: &str, accept: impl Fn(&Value) -> bool) -> Value {
        loop {
            self.receive();
            let (heard, params) = self.heard.last().unwrap();
            if heard == method && accept(params) {
                return params.clone();
            }
        }
    }

    /// Waits until the server gives this many diagnostics for a file.
    pub fn diagnostics(&mut self, path: &str, count: usize) -> Value {
        let uri = self.uri(path);
        let params = self.wait_for("textDocument/publishDiagnostics", |params| {
            params["uri"] == uri && params["diagnostics"].as_array().unwrap().len() == count
        });
        params["diagnostics"].clone()
    }

    pub fn exit(&mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code()
    }

    fn send(&mut self, message: Message) {
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn receive(&mut self) -> Message {
        let message = self.messages.recv_timeout(PATIENCE);
        let message = message.unwrap_or_else(|error| panic!("{error}, after {:#?}", self.heard));
        match message.clone() {
            Message::Notification(it) => self.heard.push((it.method, it.params)),
            Message::Request(it) => self.heard.push((it.method, it.params)),
            Message::Response(_) => {}
        }
        message
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}
