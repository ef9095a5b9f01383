//! The language server, as an editor meets it.

mod editor;

use std::fs;

use serde_json::{Value, json};

use self::editor::Editor;
use crate::support::{FAULTY, Scratch};

const UNTAGGED: &str = "def key(id, part):\n    return f'user:{id}:{part}'\n";
const TAGGED: &str = "def key(id, part):\n    return f'user:{{{id}}}:{part}'\n";
const CALLER: &str = "\
import redis
from keys import key
def load(r: redis.Redis, id):
    return '😀', r.mget(key(id, 'a'), key(id, 'b'))
";

fn hover(editor: &mut Editor, path: &str, line: u32, character: u32) -> Value {
    let position = json!({"line": line, "character": character});
    let params = json!({"textDocument": {"uri": editor.uri(path)}, "position": position});
    editor.request("textDocument/hover", params).unwrap()["contents"]["value"].clone()
}

/// Takes the code action for the one finding in `text`, checks that it hides the finding, and
/// returns the new text. The text must be ASCII.
fn suppressed(path: &str, text: &str) -> String {
    let mut editor = Editor::start(&[]);
    editor.open(path, text);
    let (uri, diagnostics) = (editor.uri(path), editor.diagnostics(path, 1));
    let params = json!({
        "textDocument": {"uri": uri},
        "range": diagnostics[0]["range"],
        "context": {"diagnostics": diagnostics},
    });
    let actions = editor.request("textDocument/codeAction", params).unwrap();
    let edit = &actions[0]["edit"]["changes"][&uri][0];
    let number = |name: &str| edit["range"]["start"][name].as_u64().unwrap() as usize;
    let mut lines: Vec<_> = text.split_inclusive('\n').map(str::to_owned).collect();
    lines[number("line")].insert_str(number("character"), edit["newText"].as_str().unwrap());
    editor.change(path, &lines.concat());
    editor.diagnostics(path, 0);
    lines.concat()
}

#[test]
fn an_unsaved_file_gets_utf16_columns_and_related_locations() {
    let mut editor = Editor::start(&[("keys.py", UNTAGGED)]);
    editor.open("my café.py", CALLER);
    let diagnostic = &editor.diagnostics("my café.py", 1)[0];
    assert_eq!((&diagnostic["code"], &diagnostic["severity"]), (&json!("cross-slot"), &json!(1)));
    assert_eq!(diagnostic["range"]["start"], json!({"line": 3, "character": 17}));
    let related = diagnostic["relatedInformation"].as_array().unwrap();
    assert!(related.iter().any(|it| it["location"]["uri"] == editor.uri("keys.py")), "{related:?}");
}

#[test]
fn editing_a_builder_updates_a_closed_file_until_the_edit_is_dropped() {
    let mut editor = Editor::start(&[("keys.py", TAGGED), ("app.py", CALLER)]);
    editor.open("keys.py", TAGGED);
    editor.diagnostics("keys.py", 0);
    editor.change("keys.py", UNTAGGED);
    editor.diagnostics("app.py", 1);
    editor.notify_about("keys.py", "didClose");
    editor.diagnostics("app.py", 0);
}

#[test]
fn a_burst_of_half_typed_edits_ends_in_the_findings_of_the_last() {
    let mut editor = Editor::start(&[]);
    editor.open("a.py", "");
    (0..FAULTY.len()).for_each(|typed| editor.change("a.py", &FAULTY[..=typed]));
    editor.change("a.py", &FAULTY.repeat(2));
    editor.diagnostics("a.py", 2);
}

#[test]
fn every_stage_of_typing_can_be_checked() {
    let mut editor = Editor::start(&[]);
    editor.open("a.py", "");
    for typed in 0..FAULTY.len() {
        editor.change("a.py", &FAULTY[..=typed]);
        hover(&mut editor, "a.py", 3, 22);
    }
    assert!(editor.heard.iter().all(|(method, _)| method != "window/showMessage"));
    assert!(hover(&mut editor, "a.py", 3, 22).is_string());
}

#[test]
fn settings_reload_with_no_word_from_the_editor() {
    let mut editor = Editor::start(&[("a.py", FAULTY)]);
    editor.open("a.py", FAULTY);
    editor.diagnostics("a.py", 1);
    editor.scratch.write("slotlint.toml", "exclude = ['a.py']");
    editor.diagnostics("a.py", 0);
    editor.scratch.write("slotlint.toml", "exlude = []");
    editor.wait_for("window/showMessage", |params| params.to_string().contains("exlude"));
    editor.scratch.write("slotlint.toml", "");
    editor.diagnostics("a.py", 1);
}

#[test]
fn a_save_catches_up_with_the_disk() {
    let mut editor = Editor::start(&[("keys.py", TAGGED), ("app.py", CALLER)]);
    editor.open("app.py", CALLER);
    editor.diagnostics("app.py", 0);
    editor.scratch.write("keys.py", UNTAGGED);
    editor.notify_about("app.py", "didSave");
    editor.diagnostics("app.py", 1);
}

#[test]
fn watched_files_and_folders_come_and_go() {
    let watching = json!({"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}}});
    let mut editor = Editor::start_in(Scratch::with(&[]), "", watching);
    editor.wait_for("client/registerCapability", |_| true);
    editor.open("a.py", "");
    editor.diagnostics("a.py", 0);
    let report = |editor: &mut Editor, path, kind: u8| {
        let changes = json!({"changes": [{"uri": editor.uri(path), "type": kind}]});
        editor.notify("workspace/didChangeWatchedFiles", changes);
    };

    editor.scratch.write("new/b.py", FAULTY);
    report(&mut editor, "new/b.py", 1);
    editor.diagnostics("new/b.py", 1);
    fs::remove_dir_all(editor.scratch.path("new")).unwrap();
    report(&mut editor, "new", 3);
    editor.diagnostics("new/b.py", 0);
}

#[cfg(unix)]
#[test]
fn a_linked_folder_keeps_the_editors_spelling() {
    let scratch = Scratch::with(&[("real/keys.py", UNTAGGED), ("real/app.py", CALLER)]);
    std::os::unix::fs::symlink("real", scratch.path("link")).unwrap();
    let mut editor = Editor::start_in(scratch, "link", json!({}));
    editor.open("link/keys.py", UNTAGGED);
    editor.diagnostics("link/app.py", 1);
}

#[test]
fn hover_shows_a_key_where_it_is_passed_and_where_it_is_built() {
    let literal = "import redis\nredis.Redis().get('foo')\n";
    let mut editor = Editor::start(&[("keys.py", TAGGED), ("app.py", CALLER), ("b.py", literal)]);
    editor.open("app.py", CALLER);
    let passed = "Redis key: user:{<id>}:a\nHashed part: <id> (the hash tag)\nSlot: depends on run-time values";
    assert_eq!(hover(&mut editor, "app.py", 3, 25), passed);
    let built = hover(&mut editor, "keys.py", 1, 14).to_string();
    assert!(built.contains("user:{<id>}:a") && built.contains("user:{<id>}:b"), "{built}");
    assert!(hover(&mut editor, "b.py", 1, 20).as_str().unwrap().ends_with("Slot: 12182"));
    assert_eq!(hover(&mut editor, "app.py", 0, 1), Value::Null);
}

#[test]
fn hover_follows_an_edit_in_another_file() {
    let mut editor = Editor::start(&[("keys.py", TAGGED), ("app.py", CALLER)]);
    editor.open("app.py", CALLER);
    assert!(hover(&mut editor, "app.py", 3, 25).to_string().contains("user:{<id>}:a"));
    editor.open("keys.py", UNTAGGED);
    assert!(hover(&mut editor, "app.py", 3, 25).to_string().contains("user:<id>:a"));
}

#[test]
fn the_code_action_follows_the_files_indent_and_line_ends() {
    let text = suppressed("a.py", &FAULTY.replace('\n', "\r\n"));
    let comment = "\r\n    # slotlint: ignore[cross-slot] TODO: say why this is safe\r\n    return";
    assert!(text.contains(comment), "{text}");
}

#[test]
fn the_code_action_never_writes_into_a_string_or_after_a_backslash() {
    let continued = suppressed("a.py", &FAULTY.replace("return ", "return \\\n"));
    assert!(
        continued.contains("\\\nr.mget(") && continued.contains(")  # slotlint"),
        "{continued}"
    );

    let source = "import Redis from 'ioredis';\nconsole.log(`\n`, new Redis().mget('a', 'b'));\n";
    let after_string = suppressed("a.ts", source);
    assert!(after_string.contains("));  // slotlint: ignore[cross-slot]"), "{after_string}");
}

#[test]
fn odd_messages_do_not_end_the_server() {
    let mut editor = Editor::start(&[]);
    editor.notify("textDocument/didOpen", json!({"textDocument": 1}));
    let unnamed =
        json!({"uri": "untitled:1", "languageId": "python", "version": 0, "text": FAULTY});
    editor.notify("textDocument/didOpen", json!({"textDocument": unnamed}));
    assert_eq!(editor.request("textDocument/hover", json!({})).unwrap_err().code, -32602);
    assert_eq!(editor.request("textDocument/rename", json!({})).unwrap_err().code, -32601);
    editor.open("a.py", "");
    assert_eq!(hover(&mut editor, "a.py", u32::MAX, u32::MAX), Value::Null);
    assert_eq!(hover(&mut editor, "missing.py", 0, 0), Value::Null);

    assert_eq!(editor.request("shutdown", Value::Null).unwrap(), Value::Null);
    assert_eq!(editor.exit(), Some(0));
}

#[test]
fn leaving_without_a_shutdown_is_a_failure() {
    assert_eq!(Editor::start(&[]).exit(), Some(1));
}
