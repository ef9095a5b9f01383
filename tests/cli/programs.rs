//! Programs in `fixtures/`, each a project whose faulty lines end in an `expect: rule` comment.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Run, slotlint};

struct Mark {
    path: String,
    line: u64,
    /// Any one of them will do.
    rules: Vec<String>,
}

impl Mark {
    fn is_met_by(&self, finding: &Value) -> bool {
        let covers = |place: &Value| {
            let line = |end: &str| place[end]["line"].as_u64().unwrap();
            place["path"] == self.path && (line("start")..=line("end")).contains(&self.line)
        };
        let mut places = finding["labels"].as_array().unwrap().iter().chain([finding]);
        self.rules.iter().any(|rule| finding["rule"] == **rule) && places.any(covers)
    }
}

pub fn children(folder: &Path) -> Vec<PathBuf> {
    let mut children: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    children.sort();
    children
}

pub fn files(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        children(path).iter().flat_map(|child| files(child)).collect()
    } else {
        vec![path.to_owned()]
    }
}

pub fn name_in(project: &Path, file: &Path) -> String {
    file.strip_prefix(project).unwrap().to_str().unwrap().replace('\\', "/")
}

fn marks(project: &Path) -> Vec<Mark> {
    let mut marks = Vec::new();
    for file in files(project) {
        for (line, text) in (1..).zip(fs::read_to_string(&file).unwrap().lines()) {
            let rules = text
                .split(" expect: ")
                .skip(1)
                .map(|rules| rules.trim().split('|').map(String::from).collect());
            marks.extend(rules.map(|rules| Mark { path: name_in(project, &file), line, rules }));
        }
    }
    marks
}

fn findings(project: &Path, arguments: &[&str]) -> Vec<Value> {
    let run = Run::of(slotlint(project, &["check", "--format=json"]).args(arguments), "");
    assert!(run.code < 2, "{}: {run:#?}", project.display());
    run.json()["findings"].as_array().unwrap().clone()
}

pub fn fixtures(folder: &str) -> Vec<PathBuf> {
    children(&Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(folder))
}

/// The faulty and fixed programs of `cases/`, and those of `programs/`.
fn projects() -> Vec<PathBuf> {
    fixtures("cases").iter().flat_map(|case| children(case)).chain(fixtures("programs")).collect()
}

#[test]
fn each_program_gets_the_findings_that_it_expects() {
    let mut faults = Vec::new();
    for project in projects() {
        let (marks, findings) = (marks(&project), findings(&project, &[]));
        for mark in
            marks.iter().filter(|mark| !findings.iter().any(|finding| mark.is_met_by(finding)))
        {
            faults.push(format!(
                "missed {}/{}:{} {:?}",
                project.display(),
                mark.path,
                mark.line,
                mark.rules
            ));
        }
        // A case marks the fault that was reported, and may have others beside it.
        let is_excused =
            |finding: &&Value| project.ends_with("bad") || finding["severity"] == "advice";
        for finding in findings.iter().filter(|finding| {
            !is_excused(finding) && !marks.iter().any(|mark| mark.is_met_by(finding))
        }) {
            faults.push(format!(
                "false {}/{}:{} {}",
                project.display(),
                finding["path"],
                finding["start"]["line"],
                finding["message"]
            ));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_prefilter_and_the_thread_count_change_no_finding() {
    for project in projects() {
        let usual = findings(&project, &["--threads=4"]);
        assert_eq!(
            usual,
            findings(&project, &["--no-prefilter", "--threads=1"]),
            "{}",
            project.display()
        );
    }
}

#[test]
fn checking_a_file_gives_its_part_of_the_full_run() {
    for project in projects() {
        let all = findings(&project, &[]);
        let sources = files(&project).into_iter().filter(|file| {
            file.extension().is_some_and(|end| {
                ["py", "js", "ts", "go", "lua"].iter().any(|known| end == *known)
            })
        });
        for name in sources.map(|file| name_in(&project, &file)).filter(|_| !all.is_empty()) {
            let touches = |finding: &&Value| {
                finding["labels"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .chain([*finding])
                    .any(|place| place["path"] == name)
            };
            let expected: Vec<Value> = all.iter().filter(touches).cloned().collect();
            assert_eq!(findings(&project, &[&name]), expected, "{}/{name}", project.display());
        }
    }
}
