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
            marks.extend(rules.map(|rules| Mark {
                path: name_in(repository(), &file),
                line,
                rules,
            }));
        }
    }
    marks
}

fn findings(project: &Path, arguments: &[&str]) -> Vec<Value> {
    let run = Run::of(slotlint(project, &["check", "--format=json"]).args(arguments), "");
    assert!(run.code < 2, "{}: {run:#?}", project.display());
    run.json()["findings"].as_array().unwrap().clone()
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn fixtures(folder: &str) -> Vec<PathBuf> {
    children(&repository().join("fixtures").join(folder))
}

/// The faulty and fixed programs of `cases/`, and those of `programs/`.
fn projects() -> Vec<PathBuf> {
    fixtures("cases").iter().flat_map(|case| children(case)).chain(fixtures("programs")).collect()
}

/// The findings of all those projects from one run, with paths from the repository's root.
fn all_findings(arguments: &[&str]) -> Vec<Value> {
    findings(repository(), &[&["fixtures/cases", "fixtures/programs"], arguments].concat())
}

#[test]
fn each_program_gets_the_findings_that_it_expects() {
    let marks: Vec<Mark> = projects().iter().flat_map(|project| marks(project)).collect();
    let findings = all_findings(&[]);
    let missed =
        marks.iter().filter(|mark| !findings.iter().any(|finding| mark.is_met_by(finding)));
    // A case marks the fault that it is about, and may have others beside it.
    let is_excused = |finding: &Value| {
        finding["path"].as_str().unwrap().contains("/bad/") || finding["severity"] == "advice"
    };
    let unexpected = findings.iter().filter(|finding| {
        !is_excused(finding) && !marks.iter().any(|mark| mark.is_met_by(finding))
    });
    let faults: Vec<String> =
        missed
            .map(|mark| format!("missed {}:{} {:?}", mark.path, mark.line, mark.rules))
            .chain(unexpected.map(|it| {
                format!("false {}:{} {}", it["path"], it["start"]["line"], it["message"])
            }))
            .collect();
    assert!(marks.len() > 200 && faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_prefilter_and_the_thread_count_change_no_finding() {
    let (usual, thorough) =
        (all_findings(&["--threads=4"]), all_findings(&["--no-prefilter", "--threads=1"]));
    usual.iter().zip(&thorough).for_each(|(usual, thorough)| assert_eq!(usual, thorough));
    assert_eq!(usual.len(), thorough.len());
}

#[test]
fn checking_a_file_gives_its_part_of_the_full_run() {
    let has_several_files =
        |project: &PathBuf| project.ends_with("bad") && files(project).len() > 3;
    for project in projects().into_iter().filter(has_several_files) {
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
