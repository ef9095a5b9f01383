//! Which project a path belongs to, and which of its files are checked.

use crate::support::{Run, Scratch};

fn empty_files(paths: &[&str]) -> Scratch {
    Scratch::with(&paths.iter().map(|path| (*path, "")).collect::<Vec<_>>())
}

#[test]
fn every_language_is_read() {
    let names = ["py", "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "go", "lua", "rb"]
        .map(|it| format!("a.{it}"));
    assert_eq!(empty_files(&names.each_ref().map(String::as_str)).check(&[]).files(), 11);
}

#[test]
fn each_kind_is_left_out_counted_and_can_be_brought_in() {
    let minified = "function a(b){return b+1};".repeat(400);
    let scratch = empty_files(&[
        "package.json",
        "app.py",
        "fixtures/a.py",
        "examples/a.js",
        "build/build.go",
        "src/out/a.js",
        "app/.server/a.ts",
        "tests/a.py",
        "test_a.py",
        "a_test.go",
        "a.spec.ts",
        "vendor/a.go",
        "env/pyvenv.cfg",
        "env/a.py",
        "dist/a.js",
        "out/a.js",
        "a.min.js",
        "local.py",
        "cache/a.py",
        "app/local.py",
    ]);
    scratch.write("packed.js", minified);
    scratch.write(".gitignore", "\u{feff}local.py\r\ncache/\r\n");
    scratch.write("app/.ignore", "!local.py");
    let run = scratch.check(&[]);
    assert_eq!(run.files(), 7);
    run.says("tests (3 files, 1 folder), vendored (2 folders), generated (2 folders), minified (2 files), ignored (1 file, 1 folder)");

    for (kind, files) in
        [("tests", 4), ("vendored", 2), ("generated", 2), ("minified", 2), ("ignored", 2)]
    {
        scratch.write("slotlint.toml", format!("include = [\"{kind}\"]"));
        assert_eq!(scratch.check(&[]).files(), 7 + files, "{kind}");
    }
}

#[test]
fn naming_a_left_out_file_does_not_bring_it_in() {
    let scratch = empty_files(&["tests/a.py", "tests/b.py", "old/a.py", "vendor/a.py"]);
    scratch.write("slotlint.toml", "exclude = [\"./old\"]");
    let run = scratch.check(&["tests/a.py", "old/a.py"]);
    assert_eq!((run.code, run.files()), (0, 0));
    run.says("Left out: tests (1 file), excluded (1 file).");
}

#[test]
fn folders_above_the_project_are_not_judged() {
    let scratch = empty_files(&[".git/HEAD", "tests/vendor/shop/a.py"]);
    scratch.write(".gitignore", "tests/**");
    scratch.write("tests/vendor/shop/slotlint.toml", "exclude = [\"vendor\", \"shop\"]");
    assert_eq!(scratch.check(&["tests/vendor/shop"]).files(), 1);
}

#[test]
fn a_nested_project_has_its_own_settings_and_the_repositorys_ignore_files() {
    let scratch = empty_files(&[
        ".git/HEAD",
        "a.py",
        "test_a.py",
        "inner/test_a.py",
        "inner/a.gen.ts",
        "module/.git",
        "module/a.py",
    ]);
    scratch.write(".gitignore", "*.gen.ts");
    scratch.write("inner/slotlint.toml", "include = [\"tests\"]");
    assert_eq!(scratch.check(&[]).files(), 3);
    assert_eq!(scratch.check(&["inner", ".", "inner/test_a.py"]).files(), 3);
    assert_eq!(scratch.check_in("inner", &[]).files(), 1);
}

#[test]
fn paths_in_no_project_bring_in_nothing_around_them() {
    let scratch =
        empty_files(&["here/a.py", "tests/a.py", "tests/sub/b.py", "other/c.py", "other/d.py"]);
    scratch.write("other/broken/slotlint.toml", "not settings");
    assert_eq!(scratch.check_in("here", &["../tests", "../other/c.py"]).files(), 3);
}

#[test]
fn standard_input_stands_in_for_a_file_that_need_not_exist() {
    let scratch = empty_files(&["a.py", "b.py"]);
    let files = |path| {
        let arguments = ["check", "--format=json", "--stdin-filename", path, "-"];
        Run::of(&mut scratch.command(&arguments), "x = 1").files()
    };
    assert_eq!(["a.py", "new/c.py", "tests/c.py", "notes.txt"].map(files), [1, 1, 0, 0]);
}
