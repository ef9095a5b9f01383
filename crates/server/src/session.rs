//! One conversation with an editor. No message, however odd, ends it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::anyhow;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::notification::{
    DidChangeConfiguration, DidChangeTextDocument, DidChangeWatchedFiles,
    DidChangeWorkspaceFolders, DidCloseTextDocument, DidOpenTextDocument, DidSaveTextDocument,
    Notification as _, PublishDiagnostics, ShowMessage,
};
use lsp_types::request::{
    CodeActionRequest, HoverRequest, RegisterCapability, Request as _, Shutdown,
};
use lsp_types::{self as lsp, MessageType};
use serde_json::{Value, from_value, json, to_value};

use crate::diagnostics::Published;
use crate::workspace::Workspace;
use crate::{hover, suppress};

/// Sources, and whatever may be a setting, a manifest, a lock file or an ignore file.
const WATCHED: [&str; 2] = [
    "**/*.{py,js,jsx,mjs,cjs,ts,tsx,mts,cts,go,lua}",
    "**/{*.toml,*.json,*.lock,*.txt,*.yaml,go.mod,go.work,.gitignore,.ignore}",
];

pub fn capabilities() -> Value {
    json!({
        "positionEncoding": lsp::PositionEncodingKind::UTF16,
        "textDocumentSync": {"openClose": true, "change": lsp::TextDocumentSyncKind::FULL, "save": true},
        "hoverProvider": true,
        "codeActionProvider": {"codeActionKinds": [lsp::CodeActionKind::QUICKFIX]},
        "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
    })
}

pub struct Session<'a> {
    connection: &'a Connection,
    workspace: Workspace,
    published: Published,
    /// The troubles that stand now, so that each is shown once and not at every keystroke.
    troubles: Vec<String>,
    editor_watches_files: bool,
    is_shut_down: bool,
}

impl Session<'_> {
    pub fn new<'a>(connection: &'a Connection, params: &Value) -> Session<'a> {
        let mut workspace = Workspace::default();
        let folders = params["workspaceFolders"].as_array().into_iter().flatten();
        for uri in folders.map(|folder| &folder["uri"]).chain([&params["rootUri"]]) {
            if let Ok(uri) = from_value(uri.clone()) {
                workspace.add_folder(&uri);
            }
        }
        let watching = &params["capabilities"]["workspace"]["didChangeWatchedFiles"];
        let session = Session {
            connection,
            workspace,
            published: Published::default(),
            troubles: Vec::new(),
            editor_watches_files: watching["dynamicRegistration"] == true,
            is_shut_down: false,
        };
        if session.editor_watches_files {
            let mut watchers = WATCHED.map(|pattern| json!({"globPattern": pattern})).to_vec();
            // A folder that is moved or deleted is reported alone, without the files in it.
            let kind = lsp::WatchKind::Create | lsp::WatchKind::Delete;
            watchers.push(json!({"globPattern": "**/*", "kind": kind}));
            let params = json!({"registrations": [{
                "id": "files",
                "method": DidChangeWatchedFiles::METHOD,
                "registerOptions": {"watchers": watchers},
            }]});
            session.send(Request::new(0.into(), RegisterCapability::METHOD.into(), params));
        }
        session
    }

    pub fn is_shut_down(&self) -> bool {
        self.is_shut_down
    }

    /// Checks what has changed, and tells the editor.
    pub fn catch_up(&mut self) {
        self.workspace.poll_settings();
        if self.is_shut_down || !self.workspace.has_changes() {
            return;
        }
        let troubles = self.guarded(|session| {
            session.workspace.check();
            for params in session.published.update(&session.workspace) {
                session.send(Notification::new(PublishDiagnostics::METHOD.into(), params));
            }
            Ok(session.workspace.troubles())
        });
        let troubles = troubles.unwrap_or_else(|error| vec![error.to_string()]);
        for trouble in troubles.iter().filter(|trouble| !self.troubles.contains(trouble)) {
            let message = format!("slotlint: {trouble}");
            let params = lsp::ShowMessageParams { typ: MessageType::ERROR, message };
            self.send(Notification::new(ShowMessage::METHOD.into(), params));
        }
        self.troubles = troubles;
    }

    pub fn take(&mut self, notification: Notification) {
        let Notification { method, params } = notification;
        if let Err(error) = self.guarded(|session| session.apply(&method, params)) {
            eprintln!("slotlint: ignored {method}: {error}");
        }
    }

    fn apply(&mut self, method: &str, params: Value) -> anyhow::Result<()> {
        let workspace = &mut self.workspace;
        match method {
            DidOpenTextDocument::METHOD => {
                let document = from_value::<lsp::DidOpenTextDocumentParams>(params)?.text_document;
                self.published.forget(&document.uri);
                workspace.edit(document.uri, document.version, document.text);
            }
            DidChangeTextDocument::METHOD => {
                let lsp::DidChangeTextDocumentParams { text_document, mut content_changes } =
                    from_value(params)?;
                if let Some(change) = content_changes.pop() {
                    workspace.edit(text_document.uri, text_document.version, change.text);
                }
            }
            DidSaveTextDocument::METHOD => {
                let uri = from_value::<lsp::DidSaveTextDocumentParams>(params)?.text_document.uri;
                self.published.forget(&uri);
                // With no watcher, a save is the moment to catch up with a pull or a checkout.
                if self.editor_watches_files {
                    workspace.changed_on_disk(&uri);
                } else {
                    workspace.reopen();
                }
            }
            DidCloseTextDocument::METHOD => {
                let uri = from_value::<lsp::DidCloseTextDocumentParams>(params)?.text_document.uri;
                workspace.close(&uri);
            }
            DidChangeWatchedFiles::METHOD => {
                for change in from_value::<lsp::DidChangeWatchedFilesParams>(params)?.changes {
                    workspace.changed_on_disk(&change.uri);
                }
            }
            DidChangeWorkspaceFolders::METHOD => {
                let event = from_value::<lsp::DidChangeWorkspaceFoldersParams>(params)?.event;
                event.removed.iter().for_each(|folder| workspace.remove_folder(&folder.uri));
                event.added.iter().for_each(|folder| workspace.add_folder(&folder.uri));
                workspace.reopen();
            }
            DidChangeConfiguration::METHOD => workspace.reopen(),
            _ => {}
        }
        Ok(())
    }

    pub fn answer(&mut self, request: Request) {
        let Request { id, method, params } = request;
        if self.is_shut_down {
            return self.refuse(id, ErrorCode::InvalidRequest, "the server has shut down".into());
        }
        let result = match method.as_str() {
            HoverRequest::METHOD => {
                self.read(|it| Ok(to_value(hover::at(it, from_value(params)?))?))
            }
            CodeActionRequest::METHOD => {
                self.read(|it| Ok(to_value(suppress::actions(it, from_value(params)?))?))
            }
            Shutdown::METHOD => {
                self.is_shut_down = true;
                Ok(Value::Null)
            }
            _ => return self.refuse(id, ErrorCode::MethodNotFound, format!("no method {method}")),
        };
        match result {
            Ok(value) => self.send(Response::new_ok(id, value)),
            Err(error) if error.is::<serde_json::Error>() => {
                self.refuse(id, ErrorCode::InvalidParams, error.to_string());
            }
            Err(error) => self.refuse(id, ErrorCode::InternalError, error.to_string()),
        }
    }

    pub fn cancel(&self, id: RequestId) {
        self.refuse(id, ErrorCode::RequestCanceled, "cancelled".into());
    }

    /// Answers from results that match the editor's text.
    fn read(
        &mut self,
        answer: impl FnOnce(&Workspace) -> anyhow::Result<Value>,
    ) -> anyhow::Result<Value> {
        self.catch_up();
        self.guarded(|session| answer(&session.workspace))
    }

    /// Turns a panic into an error. Projects may be half updated by then, so the next edit reads
    /// them afresh.
    fn guarded<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|_| {
            self.workspace.discard_projects();
            Err(anyhow!("an internal error occurred, which is a bug; the server's log has it"))
        })
    }

    fn refuse(&self, id: RequestId, code: ErrorCode, message: String) {
        self.send(Response::new_err(id, code as i32, message));
    }

    /// Fails only once the editor is gone, which the message loop then learns by itself.
    fn send(&self, message: impl Into<Message>) {
        let _ = self.connection.sender.send(message.into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_an_error_and_the_session_goes_on() {
        let (server, editor) = Connection::memory();
        let mut session = Session::new(&server, &Value::Null);
        assert!(session.read(|_| panic!("a bug")).is_err());

        session.answer(Request::new(1.into(), Shutdown::METHOD.into(), Value::Null));
        let reply = editor.receiver.try_recv();
        assert!(matches!(reply, Ok(Message::Response(it)) if it.response_result.is_ok()));
    }
}
