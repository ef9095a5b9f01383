//! Arguments, streams and the small commands.

use std::process::Stdio;

use crate::support::{FAULTY, Scratch};

#[test]
fn an_empty_folder_passes() {
    let run = Scratch::with(&[]).run(&["check"]);
    assert_eq!((run.code, run.stdout.as_str()), (0, ""));
    run.says("No findings in 0 files");
}

#[test]
fn bad_arguments_are_refused_by_name() {
    let scratch = Scratch::with(&[("app/a.py", "")]);
    scratch.check(&["app", "missing.py"]).refuses("cannot check `missing.py`");
    scratch.check(&["--select", "crossslot"]).refuses("did you mean `cross-slot`?");
    scratch.check(&["--fail-on", "always"]).refuses("always");
    scratch.check(&["--threads", "0"]).refuses("--threads");
    scratch.check(&["-"]).refuses("needs `--stdin-filename PATH`");
    scratch.check(&["--stdin-filename", "app"]).refuses("`app` is a folder");
    scratch.run(&["explain", "hot-tags"]).refuses("did you mean `hot-tag`?");
}

#[test]
fn explain_lists_the_rules_and_shows_a_page() {
    let scratch = Scratch::with(&[]);
    assert!(scratch.run(&["explain"]).stdout.contains("unused-suppression"));
    assert!(scratch.run(&["explain", "empty-tag"]).stdout.contains("```python"));
}

#[test]
fn completions_name_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "PowerShell"] {
        assert!(Scratch::with(&[]).run(&["completions", shell]).stdout.contains("write-baseline"));
    }
}

#[test]
fn a_pipe_gets_colour_only_when_asked() {
    let scratch = Scratch::with(&[]);
    assert!(!scratch.run(&["explain"]).stdout.contains('\x1b'));
    assert!(scratch.run(&["explain", "--color=always"]).stdout.contains('\x1b'));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let scratch = Scratch::with(&[("a.py", FAULTY)]);
    for arguments in [
        &["check", "--format=sarif", "--fail-on=never"][..],
        &["explain"],
        &["completions", "bash"],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output =
            scratch.command(arguments).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!(output.status.code(), Some(0), "{output:?}");
        assert!(!String::from_utf8_lossy(&output.stderr).contains("pipe"), "{output:?}");
    }
}
