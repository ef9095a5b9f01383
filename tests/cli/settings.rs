//! Reading `slotlint.toml` and `[tool.slotlint]`.

use crate::support::Scratch;

#[test]
fn a_mistake_is_shown_at_its_line_with_the_nearest_name() {
    for (settings, error) in [
        ("\nexlude = []", "2:1: unknown setting `exlude`; did you mean `exclude`?"),
        ("key_prefix = 'a'", "1:1: unknown setting `key_prefix`; did you mean `key-prefix`?"),
        (
            "[rules]\nhot-tag = 'off'\ncross-slots = 'off'",
            "3:1: unknown rule `cross-slots`; did you mean `cross-slot`?",
        ),
        ("[rules]\nhot-tag = 'warn'", "2:11: unknown level `warn`; did you mean `warning`?"),
        ("[[overrides]]\npath = []", "2:1: unknown setting `path`; did you mean `paths`?"),
        ("include = ['test']", "unknown kind of code `test`; did you mean `tests`?"),
        ("exclude = [\n  'ok',\n  'a[',\n]", "3:3: error parsing glob 'a['"),
        ("exclude = 'a'", "1:11: invalid type"),
        ("[wrappers]\nget_many = 'MGETT keys'", "2:12: a signature starts with a Redis command"),
        ("[rules", "slotlint.toml:1:7"),
    ] {
        Scratch::with(&[("slotlint.toml", settings)]).check(&[]).refuses(error);
    }
}

#[test]
fn pyproject_is_read_unless_slotlint_toml_says_something() {
    let pyproject = "[tool.other]\nx = 1\n[tool.slotlint]\nexclude = ['a.py']";
    let scratch = Scratch::with(&[("pyproject.toml", pyproject), ("a.py", "")]);
    assert_eq!(scratch.check(&[]).files(), 0);
    for silent in ["", "# See pyproject.toml.\r\n\n  # exclude = []\n"] {
        scratch.write("slotlint.toml", silent);
        assert_eq!(scratch.check(&[]).files(), 0);
    }
    scratch.write("slotlint.toml", "exclude = []");
    assert_eq!(scratch.check(&[]).files(), 1);
}

#[test]
fn pyproject_is_faulted_only_where_it_concerns_slotlint() {
    let scratch = Scratch::with(&[("pyproject.toml", "{{ template }}")]);
    assert_eq!(scratch.check(&[]).code, 0);
    scratch.write("pyproject.toml", "[project]\n[tool.slotlint]\nrule = {}");
    scratch.check(&[]).refuses("pyproject.toml:3:1: unknown setting `rule`; did you mean `rules`?");
}

#[test]
fn the_example_in_the_manual_is_valid() {
    let manual = include_str!("../../docs/configuration.md");
    let examples = manual.split("```toml\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    for example in examples {
        let baseline = ("slotlint-baseline.json", r#"{"version": 1, "findings": []}"#);
        let run = Scratch::with(&[("slotlint.toml", example), baseline]).check(&[]);
        assert_eq!(run.code, 0, "{run:#?}");
    }
}
