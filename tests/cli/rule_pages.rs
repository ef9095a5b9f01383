//! Every example on every rule's page does what the page says.

use slotlint_rules::Rule;

use crate::support::Scratch;

/// The rules that fire on one file, with all of them on.
fn rules_fired(language: &str, text: &str) -> Vec<String> {
    let name = format!("example.{}", if language == "python" { "py" } else { language });
    let every_rule = Rule::ALL.map(Rule::name).join(",");
    let run = Scratch::with(&[(&name, text)]).check(&["--select", &every_rule]);
    assert_eq!(run.json()["summary"]["problems"], serde_json::json!([]), "{text}");
    run.findings().iter().map(|finding| finding.split_once(' ').unwrap().1.to_owned()).collect()
}

#[test]
fn a_faulty_example_breaks_its_rule_alone_and_a_fixed_one_breaks_none() {
    let mut wrong = Vec::new();
    for rule in Rule::ALL {
        for example in rule.page().examples() {
            for (text, expected) in [(example.faulty, &[rule.name()][..]), (example.fixed, &[])] {
                let fired = rules_fired(example.language, text);
                if fired != expected {
                    wrong.push(format!(
                        "{}: expected {expected:?}, got {fired:?}\n{text}",
                        rule.name()
                    ));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn explain_lists_every_rule_and_prints_its_page() {
    let scratch = Scratch::with(&[]);
    let list = scratch.run(&["explain"]).stdout;
    for rule in Rule::ALL {
        let line = list.lines().find(|line| line.starts_with(rule.name())).unwrap();
        assert!(line.ends_with(rule.page().summary()), "{line}");
        assert_eq!(line.contains(" off "), !rule.is_on_by_default(), "{line}");
        assert_eq!(scratch.run(&["explain", rule.name()]).stdout, rule.page().markdown);
    }
}

#[test]
fn explain_suggests_the_nearest_rule() {
    Scratch::with(&[]).run(&["explain", "crosslot"]).refuses("cross-slot");
}
