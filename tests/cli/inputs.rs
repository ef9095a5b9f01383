//! Files that are not ordinary source.

use crate::support::{FAULTY, Scratch};

#[test]
fn files_that_are_not_source_are_named_and_the_rest_is_checked() {
    let scratch = Scratch::with(&[("a.py", ""), ("notes.txt", "")]);
    scratch.write("separator.js", "const key = (a, b) => [a, b].join('\0'); // a real NUL\n");
    scratch.write("video.ts", (0..=255).cycle().take(9000).collect::<Vec<u8>>());
    scratch.write("huge.go", vec![b' '; (4 << 20) + 1]);
    let run = scratch.check(&[".", "notes.txt"]);
    assert_eq!((run.code, run.files()), (0, 2));
    run.says("skipped video.ts: it is binary")
        .says("skipped huge.go: it is larger than 4 MiB")
        .says("skipped notes.txt: it is not Python");
}

#[test]
fn a_file_that_the_parser_refuses_counts_as_neither_checked_nor_parsed() {
    let nested = format!("{FAULTY}x = {}{}\n", "[".repeat(50_000), "]".repeat(50_000));
    let scratch = Scratch::with(&[("a.py", FAULTY), ("nested.py", &nested)]);
    scratch.check(&[]).says("skipped nested.py").says("in 1 file (1 parsed");
    scratch.check(&["nested.py"]).says("in 0 files (1 parsed");
    scratch.check(&["a.py"]).says("in 1 file (1 parsed");
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::symlink;
    use std::process::Command;

    use crate::support::Scratch;

    #[test]
    fn named_pipes_are_never_opened() {
        let scratch = Scratch::with(&[("a.py", ""), ("sub/b.py", "")]);
        let pipes = ["pipe.py", ".gitignore", "pyproject.toml", "sub/baseline.json"];
        assert!(
            Command::new("mkfifo")
                .args(pipes.map(|it| scratch.path(it)))
                .status()
                .unwrap()
                .success()
        );
        assert_eq!(scratch.check(&[]).says("skipped pipe.py: it is not a regular file").files(), 2);
        scratch.check(&["--baseline", "sub/baseline.json"]).refuses("it is not a regular file");
    }

    #[test]
    fn links_neither_loop_nor_repeat_a_file() {
        let scratch = Scratch::with(&[("app/a.py", "")]);
        for (link, target) in [("app/up", ".."), ("self.py", "self.py"), ("again.py", "app/a.py")] {
            symlink(target, scratch.path(link)).unwrap();
        }
        let run = scratch.check(&[]);
        assert_eq!((run.code, run.files()), (0, 1));
        run.says("could not read self.py");
        assert_eq!(scratch.check(&["again.py"]).files(), 1);
        assert_eq!(scratch.check(&["self.py"]).code, 2);
    }

    #[test]
    fn links_out_of_the_project_are_not_read() {
        let scratch = Scratch::with(&[("shop/slotlint.toml", ""), ("outside/move.lua", "")]);
        symlink("../outside/move.lua", scratch.path("shop/move.lua")).unwrap();
        symlink("../outside", scratch.path("shop/scripts")).unwrap();
        for paths in [&[][..], &["move.lua"]] {
            let run = scratch.check_in("shop", paths);
            assert_eq!(run.says("skipped move.lua: it links to a place outside").files(), 0);
        }
    }
}
