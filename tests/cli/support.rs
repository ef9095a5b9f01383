//! Runs the binary in a scratch folder.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// A program with one `cross-slot` error, on line 4.
pub const FAULTY: &str = "import redis\n\ndef load(r: redis.Redis, id):\n    return r.mget(f\"user:{id}:a\", f\"user:{id}:b\")\n";

/// The binary, with none of the variables that change its output.
pub fn slotlint(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_slotlint"));
    command.current_dir(folder).args(arguments);
    for name in
        ["CLICOLOR_FORCE", "NO_COLOR", "GITHUB_STEP_SUMMARY", "GITHUB_WORKSPACE", "CI_PROJECT_DIR"]
    {
        command.env_remove(name);
    }
    command
}

pub struct Scratch(TempDir);

impl Scratch {
    /// A folder that holds these paths and texts.
    pub fn with(files: &[(&str, &str)]) -> Scratch {
        let scratch = Scratch(tempfile::tempdir().unwrap());
        files.iter().for_each(|(path, text)| scratch.write(path, text));
        scratch
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        slotlint(self.0.path(), arguments)
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(arguments), "")
    }

    /// `check --format json`, with more arguments.
    pub fn check(&self, arguments: &[&str]) -> Run {
        self.check_in("", arguments)
    }

    pub fn check_in(&self, folder: &str, arguments: &[&str]) -> Run {
        Run::of(slotlint(&self.path(folder), &["check", "--format=json"]).args(arguments), "")
    }
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// Runs a command to its end, with this on its standard input.
    pub fn of(command: &mut Command, input: impl AsRef<[u8]>) -> Run {
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
        let output = std::thread::scope(|scope| {
            // The command may end without reading it all.
            scope.spawn(move || stdin.write_all(input).ok());
            child.wait_with_output().unwrap()
        });
        Run {
            code: output.status.code().expect("no signal ends slotlint"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    /// How many files were checked.
    #[track_caller]
    pub fn files(&self) -> u64 {
        self.json()["summary"]["files"].as_u64().unwrap()
    }

    /// Each as `path:line rule`.
    #[track_caller]
    pub fn findings(&self) -> Vec<String> {
        let brief = |finding: &Value| {
            let text = |field: &str| finding[field].as_str().unwrap();
            format!("{}:{} {}", text("path"), finding["start"]["line"], text("rule"))
        };
        self.json()["findings"].as_array().unwrap().iter().map(brief).collect()
    }

    /// Asserts that standard error holds this text.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Run {
        assert!(self.stderr.contains(text), "expected `{text}` in {self:#?}");
        self
    }

    /// Asserts that the run could not be done, for this reason.
    #[track_caller]
    pub fn refuses(&self, reason: &str) {
        assert_eq!((self.code, self.stdout.as_str()), (2, ""), "{self:#?}");
        self.says(reason);
    }
}
