//! The language server: findings as you type, hover on keys, and an action that adds a suppression.
//!
//! One thread takes messages in order. Edits only mark a project as changed; it is checked again
//! when the editor goes quiet, or when a request needs the answer.

mod diagnostics;
mod hover;
mod session;
mod suppress;
mod uri;
mod workspace;

use std::panic::resume_unwind;
use std::process::ExitCode;
use std::thread;
use std::time::Duration;

use lsp_server::{Connection, Message, RequestId};
use lsp_types::notification::{Cancel, Exit, Notification};
use serde_json::json;
use slotlint_project::STACK_SIZE;

use crate::session::Session;

/// How long the editor must be quiet before changes are checked.
const DEBOUNCE: Duration = Duration::from_millis(120);
/// How often an idle server looks for changed settings.
const POLL: Duration = Duration::from_secs(1);

/// Serves one editor over standard input and output, until it says to exit.
pub fn run() -> anyhow::Result<ExitCode> {
    let (connection, threads) = Connection::stdio();
    let (id, params) = connection.initialize_start()?;
    let info = json!({"name": "slotlint", "version": env!("CARGO_PKG_VERSION")});
    let result = json!({"capabilities": session::capabilities(), "serverInfo": info});
    connection.initialize_finish(id, result)?;

    // This thread also parses files and drops their IR, so it needs as deep a stack as the analysis.
    let worker = thread::Builder::new().stack_size(STACK_SIZE);
    let worker = worker.spawn(move || serve(&connection, Session::new(&connection, &params)))?;
    let was_shut_down = worker.join().unwrap_or_else(|panic| resume_unwind(panic));
    threads.join()?;
    // The protocol asks for 1 when the editor leaves without a shutdown request.
    Ok(ExitCode::from(u8::from(!was_shut_down)))
}

fn serve(connection: &Connection, mut session: Session) -> bool {
    loop {
        let wait = if session.has_changes() { DEBOUNCE } else { POLL };
        let first = match connection.receiver.recv_timeout(wait) {
            Ok(message) => message,
            Err(error) if error.is_timeout() => {
                session.catch_up();
                continue;
            }
            Err(_) => return session.is_shut_down(),
        };
        // Messages pile up during a long check. Looking ahead spares a check for each request
        // that the editor has since given up.
        let batch: Vec<_> = [first].into_iter().chain(connection.receiver.try_iter()).collect();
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
