//! The language server: findings as you type, hover on keys, and an action that adds a suppression.
//!
//! One thread takes messages in order. Edits only mark a project as changed; it is checked again
//! once every waiting message is taken, or when a request needs the answer.

mod diagnostics;
mod hover;
mod session;
mod suppress;
mod uri;
mod workspace;

use std::panic::resume_unwind;
use std::process::ExitCode;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use lsp_server::{Connection, Message, RequestId};
use lsp_types::notification::{Cancel, Exit, Notification};
use serde_json::json;
use slotlint_project::STACK_SIZE;

use crate::session::Session;

/// How often an idle server looks for changed settings.
const POLL: Duration = Duration::from_secs(1);

/// Serves one editor over standard input and output, until it says to exit.
pub fn run() -> anyhow::Result<ExitCode> {
    let (connection, threads) = Connection::stdio();
    let (id, params) = connection.initialize_start()?;
    let info = json!({"name": "slotlint", "version": env!("CARGO_PKG_VERSION")});
    let result = json!({"capabilities": session::capabilities(), "serverInfo": info});
    connection.initialize_finish(id, result)?;

    // The connection hands over one message at a time. Only in a queue can they be seen together.
    let (queue, inbox) = mpsc::channel();
    let incoming = connection.receiver.clone();
    thread::spawn(move || incoming.into_iter().try_for_each(|message| queue.send(message).ok()));

    // This thread also parses files and drops their IR, so it needs as deep a stack as the analysis.
    let worker = thread::Builder::new().stack_size(STACK_SIZE);
    let worker = worker.spawn(move || serve(&inbox, Session::new(&connection, &params)))?;
    let was_shut_down = worker.join().unwrap_or_else(|panic| resume_unwind(panic));
    threads.join()?;
    // The protocol asks for 1 when the editor leaves without a shutdown request.
    Ok(ExitCode::from(u8::from(!was_shut_down)))
}

fn serve(inbox: &Receiver<Message>, mut session: Session) -> bool {
    loop {
        session.catch_up();
        let first = match inbox.recv_timeout(POLL) {
            Ok(message) => message,
            Err(RecvTimeoutError::Timeout) => continue,
            Err(RecvTimeoutError::Disconnected) => return session.is_shut_down(),
        };
        // Messages pile up during a check. Taking them together spares a check for each edit that
        // is already out of date, and for each request that the editor has since given up.
        let batch: Vec<_> = [first].into_iter().chain(inbox.try_iter()).collect();
        let cancelled: Vec<_> = batch.iter().filter_map(cancelled_request).collect();
        for message in batch {
            match message {
                Message::Request(request) if cancelled.contains(&request.id) => {
                    session.cancel(request.id);
                }
                Message::Request(request) => session.answer(request),
                Message::Notification(it) if it.method == Exit::METHOD => {
                    return session.is_shut_down();
                }
                Message::Notification(notification) => session.take(notification),
                Message::Response(_) => {}
            }
        }
    }
}

fn cancelled_request(message: &Message) -> Option<RequestId> {
    match message {
        Message::Notification(it) if it.method == Cancel::METHOD => {
            serde_json::from_value(it.params["id"].clone()).ok()
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use lsp_types::notification::DidChangeTextDocument;
    use serde_json::Value;

    use super::*;

    #[test]
    fn edits_that_wait_together_are_checked_once() {
        let folder = tempfile::tempdir().unwrap();
        let uri = uri::from_path(&folder.path().join("a.py"));
        let (queue, inbox) = mpsc::channel();
        for version in 1..=20 {
            let params = json!({
                "textDocument": {"uri": uri, "version": version},
                "contentChanges": [{"text": format!("x = {version}")}],
            });
            let edit = lsp_server::Notification::new(DidChangeTextDocument::METHOD.into(), params);
            queue.send(edit.into()).unwrap();
        }
        drop(queue);

        let (server, editor) = Connection::memory();
        serve(&inbox, Session::new(&server, &Value::Null));
        let heard: Vec<_> = editor.receiver.try_iter().collect();
        let [Message::Notification(published)] = &heard[..] else { panic!("{heard:#?}") };
        assert_eq!(published.params["version"], 20);
    }
}
