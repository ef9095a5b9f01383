//! Each output format, and the closing summary.

use serde_json::{Value, json};

use crate::support::{FAULTY, Run, Scratch, slotlint};

const UNUSED_COMMENT: &str = "# slotlint: ignore[cross-slot]\nx = 1\n";

/// A warning and then an error, in a folder of a repository.
fn repository() -> Scratch {
    Scratch::with(&[(".git/HEAD", ""), ("api/a.py", UNUSED_COMMENT), ("api/b, c.py", FAULTY)])
}

fn check_api(scratch: &Scratch, format: &str) -> Run {
    let mut command = slotlint(&scratch.path("api"), &["check", "--format", format]);
    Run::of(command.env("GITHUB_STEP_SUMMARY", scratch.path("summary.md")), "")
}

fn many_findings(count: usize, separator: &str) -> String {
    let calls = (0..count).map(|n| format!("r.mget(f'a{n}:{{id}}', f'b{n}:{{id}}')"));
    let calls = calls.collect::<Vec<_>>().join(separator);
    format!("import redis\ndef load(r: redis.Redis, id):\n    {calls}\n")
}

#[test]
fn json_has_the_place_labels_and_keys() {
    let run = Scratch::with(&[("a.py", FAULTY)]).check(&[]);
    let (finding, summary) = (&run.json()["findings"][0], &run.json()["summary"]);
    assert_eq!(finding["severity"], "error");
    assert_eq!(finding["start"], json!({"line": 4, "column": 12}));
    assert_eq!(finding["end"], json!({"line": 4, "column": 50}));
    assert_eq!(finding["labels"][0]["path"], "a.py");
    assert_eq!(finding["keys"][0], json!({"template": "user:<id>:a", "tag": null, "slot": null}));
    assert_eq!(summary["groups"], json!({"same": 0, "split": 1, "doubtful": 0, "unknown": 0}));
}

#[test]
fn concise_is_one_line_a_finding() {
    let output = check_api(&repository(), "concise").stdout;
    let starts: Vec<_> = output.lines().map(|line| line.split_once("]: ").unwrap().0).collect();
    assert_eq!(starts, ["a.py:1:3: warning[unused-suppression", "b, c.py:4:12: error[cross-slot"]);
}

#[test]
fn human_is_coloured_only_when_asked_in_a_pipe() {
    let scratch = Scratch::with(&[("a.py", FAULTY)]);
    let plain = scratch.run(&["check"]);
    assert!(plain.stdout.contains("[a.py:4:12]") && plain.stdout.contains("help:"), "{plain:#?}");
    assert!(!plain.stdout.contains('\x1b') && !plain.stderr.contains('\x1b'));
    let forced = Run::of(scratch.command(&["check"]).env("CLICOLOR_FORCE", "1"), "");
    assert!(forced.stdout.contains('\x1b') && forced.stderr.contains('\x1b'));
}

#[test]
fn github_puts_errors_first_and_appends_the_table() {
    let scratch = repository();
    scratch.write("summary.md", "Earlier.\n");
    let output = check_api(&scratch, "github").stdout;
    let starts: Vec<_> = output.lines().map(|line| line.split_once(",title").unwrap().0).collect();
    let expected = [
        "::error file=api/b%2C c.py,line=4,endLine=4,col=12,endColumn=50",
        "::warning file=api/a.py,line=1,endLine=1,col=3,endColumn=31",
    ];
    assert_eq!(starts, expected);
    let summary = scratch.read("summary.md");
    assert!(summary.starts_with("Earlier.\n"), "{summary}");
    assert!(summary.contains("| error | cross-slot | <code>api/b, c.py:4</code> |"), "{summary}");
}

#[test]
fn gitlab_has_paths_from_the_repository_and_distinct_fingerprints() {
    let entries = check_api(&repository(), "gitlab").json();
    assert_eq!(entries[1]["check_name"], "cross-slot");
    assert_eq!(entries[1]["severity"], "major");
    let location = json!({"path": "api/b, c.py", "lines": {"begin": 4, "end": 4}});
    assert_eq!(entries[1]["location"], location);
    assert_ne!(entries[0]["fingerprint"], entries[1]["fingerprint"]);
}

#[test]
fn sarif_has_what_code_scanning_requires() {
    let log = check_api(&repository(), "sarif").json();
    let rules = log["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap();
    for rule in rules {
        for part in ["shortDescription", "fullDescription", "help"] {
            assert!(rule[part]["text"].as_str().is_some_and(|text| !text.is_empty()), "{rule}");
        }
    }
    let result = &log["runs"][0]["results"][1];
    assert_eq!(rules[result["ruleIndex"].as_u64().unwrap() as usize]["id"], "cross-slot");
    let place = json!({
        "artifactLocation": {"uri": "api/b%2C%20c.py"},
        "region": {"startLine": 4, "startColumn": 12, "endLine": 4, "endColumn": 50},
    });
    assert_eq!(result["locations"][0]["physicalLocation"], place);
    let message = result["message"]["text"].as_str().unwrap();
    assert!(message.contains("](1)") && result["relatedLocations"][0]["id"] == 1, "{result}");
    assert!(!message.replace("{{", "").replace("}}", "").contains(['{', '}']), "{message}");
}

#[test]
fn a_clean_run_is_still_a_document() {
    let scratch = Scratch::with(&[("api/a.py", "")]);
    assert_eq!(check_api(&scratch, "gitlab").json(), json!([]));
    assert_eq!(check_api(&scratch, "sarif").json()["runs"][0]["results"], json!([]));
    assert_eq!(check_api(&scratch, "human").stdout, "");
}

#[test]
fn a_clean_run_says_what_it_left_out_and_could_not_see() {
    let unknown = "import redis\ndef f(r: redis.Redis, key):\n    r.rename(key, '{a}:b')\n";
    let run = Scratch::with(&[("a.py", unknown), ("test_a.py", FAULTY)]).run(&["check"]);
    run.says("No findings in 1 file ").says("1 unknown").says("`slotlint keys`");
    run.says("Left out: tests (1 file)").says(r#"include = ["tests"]"#);
}

#[test]
fn key_text_stays_text() {
    let key = "\x1b[2J\\n::error::%0A|<b>";
    let scratch = Scratch::with(&[("api/a.py", &FAULTY.replace("user", key))]);
    for format in ["human", "concise", "sarif", "github", "gitlab"] {
        let output = check_api(&scratch, format).stdout;
        assert!(output.contains("cross-slot"), "{output}");
        assert!(!output.contains('\x1b') && !output.contains("\n::"), "{output}");
    }
    assert!(!scratch.read("summary.md").contains("<b>"));
    assert!(check_api(&scratch, "github").stdout.contains("%250A"));
    let template: &Value =
        &check_api(&scratch, "json").json()["findings"][0]["keys"][0]["template"];
    assert!(template.as_str().unwrap().ends_with("::error::%0A|<b>:<id>:a"), "{template}");
}

#[test]
fn thousands_of_findings_on_one_line_are_each_drawn_small() {
    let output = Scratch::with(&[("a.py", &many_findings(3000, "; "))]).run(&["check"]).stdout;
    assert_eq!(output.matches("error[cross-slot]").count(), 3000);
    assert!(output.lines().all(|line| line.chars().count() < 700));
}

#[test]
fn the_job_summary_stays_under_githubs_limit() {
    let scratch = Scratch::with(&[("api/a.py", &many_findings(7000, "\n    "))]);
    assert_eq!(check_api(&scratch, "github").stdout.lines().count(), 7000);
    let summary = scratch.read("summary.md");
    assert!(summary.len() < 1 << 20 && summary.contains("more findings"));
}
