//! Which findings a run shows, where, and with what exit code.

use crate::support::{FAULTY, Run, Scratch};

const BUILDER: &str = "def key(id, part):\n    return f\"user:{id}:{part}\"\n";
const CALLER: &str = "import redis\nfrom keys import key\n\ndef load(r: redis.Redis, id):\n    return r.mget(key(id, 'a'), key(id, 'b'))\n";

#[test]
fn a_file_gets_the_findings_that_have_their_span_or_a_label_in_it() {
    let scratch = Scratch::with(&[("keys.py", BUILDER), ("cart.py", CALLER), ("other.py", FAULTY)]);
    let all = scratch.check(&[]);
    assert_eq!(all.findings(), ["cart.py:5 cross-slot", "other.py:4 cross-slot"]);
    for path in ["keys.py", "cart.py"] {
        assert_eq!(
            scratch.check(&[path]).json()["findings"],
            serde_json::json!([all.json()["findings"][0]])
        );
    }
    for arguments in [["--threads=1"], ["--threads=5"], ["--no-prefilter"]] {
        assert_eq!(scratch.check(&arguments).json()["findings"], all.json()["findings"]);
    }
}

#[test]
fn a_file_of_key_builders_counts_the_groups_that_its_keys_are_in() {
    let scratch = Scratch::with(&[("keys.py", BUILDER), ("cart.py", CALLER), ("other.py", FAULTY)]);
    scratch.check(&["keys.py"]).says("1 error").says("Key groups: 0 same slot, 1 split,");
    assert!(scratch.run(&["keys", "keys.py"]).stdout.contains("Not ready for a cluster: 1 split"));
    scratch.write("keys.py", BUILDER.replace("{id}", "{{{id}}}"));
    scratch.check(&["keys.py"]).says("No findings").says("Key groups: 1 same slot, 0 split,");
}

#[test]
fn a_wrappers_file_counts_the_groups_of_the_findings_that_it_is_shown() {
    let store = "import redis\n\ndef both(a, b):\n    redis.Redis().mget(a, b)\n";
    let caller = "from store import both\n\nboth('a', 'b')\n";
    let scratch = Scratch::with(&[("store.py", store), ("app.py", caller)]);
    scratch.check(&["store.py"]).says("1 error").says(" 1 split,");
}

#[test]
fn standard_input_replaces_the_file_for_its_importers_too() {
    let scratch =
        Scratch::with(&[("keys.py", &BUILDER.replace("{id}", "{{{id}}}")), ("cart.py", CALLER)]);
    assert_eq!(scratch.check(&[]).code, 0);
    let run = Run::of(
        &mut scratch.command(&["check", "--format=json", "--stdin-filename=keys.py"]),
        BUILDER,
    );
    assert_eq!(run.findings(), ["cart.py:5 cross-slot"]);
}

#[test]
fn several_projects_make_one_list_relative_to_the_working_directory() {
    let scratch = Scratch::with(&[
        (".git/HEAD", ""),
        ("a.py", FAULTY),
        ("z.py", FAULTY),
        ("inner/slotlint.toml", "rules.cross-slot = 'advice'"),
        ("inner/cart.py", CALLER),
        ("inner/keys.py", BUILDER),
    ]);
    let run = scratch.check(&[]);
    assert_eq!(
        run.findings(),
        ["a.py:4 cross-slot", "inner/cart.py:5 cross-slot", "z.py:4 cross-slot"]
    );
    assert_eq!(run.json()["findings"][1]["severity"], "advice");
    assert_eq!(
        scratch.check_in("inner", &["keys.py", "../z.py"]).findings(),
        ["../z.py:4 cross-slot", "cart.py:5 cross-slot"]
    );
}

#[test]
fn the_exit_code_follows_the_level_and_fail_on() {
    for (level, codes) in [
        ("error", [1, 1, 1, 0]),
        ("warning", [0, 1, 1, 0]),
        ("advice", [0, 0, 1, 0]),
        ("off", [0; 4]),
    ] {
        let settings = format!("rules.cross-slot = '{level}'");
        let scratch = Scratch::with(&[("a.py", FAULTY), ("slotlint.toml", &settings)]);
        let code = |fail_on| scratch.check(&["--fail-on", fail_on]).code;
        assert_eq!(["error", "warning", "advice", "never"].map(code), codes, "{level}");
    }
}

#[test]
fn flags_and_paths_turn_rules_on_and_off() {
    let settings = "standalone-paths = ['local/']\nrules.cross-slot = 'off'\n\
        [[overrides]]\npaths = ['new/', 'old/', 'local/']\nrules.cross-slot = 'error'\n\
        [[overrides]]\npaths = ['old/']\nrules.cross-slot = 'off'";
    let scratch =
        Scratch::with(&["a.py", "new/a.py", "old/a.py", "local/a.py"].map(|path| (path, FAULTY)));
    scratch.write("slotlint.toml", settings);
    assert_eq!(
        scratch.check(&[]).says("standalone (1 file)").findings(),
        ["new/a.py:4 cross-slot"]
    );
    assert_eq!(
        scratch.check(&["--select=cross-slot"]).findings(),
        ["a.py:4 cross-slot", "new/a.py:4 cross-slot"]
    );
    assert_eq!(scratch.check(&["--select=hot-tag,empty-tag"]).code, 0);
    assert_eq!(scratch.check(&["--ignore=cross-slot"]).code, 0);
}

#[test]
fn unknown_keys_is_off_until_it_is_selected_or_given_a_level() {
    let opaque =
        "import redis\n\ndef load(r: redis.Redis, key):\n    return r.mget(key, '{a}:b')\n";
    let scratch = Scratch::with(&[("a.py", opaque)]);
    assert_eq!(scratch.check(&[]).findings(), [""; 0]);
    assert_eq!(scratch.check(&["--select=unknown-keys"]).findings(), ["a.py:4 unknown-keys"]);
    scratch.write("slotlint.toml", "rules.unknown-keys = 'warning'");
    assert_eq!(scratch.check(&[]).findings(), ["a.py:4 unknown-keys"]);
}

#[test]
fn files_as_people_save_them_give_the_same_place() {
    let text = FAULTY.replace("return", "é = '😀'; return");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    };
    let forms: [Vec<u8>; 8] = [
        text.clone().into(),
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        text.trim_end().into(),
        [b"import redis # caf\xe9", &text.as_bytes()["import redis".len()..]].concat(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for (index, bytes) in forms.into_iter().enumerate() {
        let scratch = Scratch::with(&[]);
        scratch.write("my café/a b.py", bytes);
        let run = scratch.check(&[]);
        assert_eq!(run.findings(), ["my café/a b.py:4 cross-slot"], "form {index}");
        assert_eq!(run.json()["findings"][0]["start"]["column"], 21, "form {index}");
    }
}

#[test]
fn a_baseline_survives_moved_lines_and_still_fails_on_a_new_finding_of_the_same_shape() {
    let scratch = Scratch::with(&[("slotlint.toml", ""), ("app/a.py", FAULTY)]);
    assert_eq!(scratch.check(&["--write-baseline=known.json"]).code, 0);

    scratch.write("app/a.py", format!("# moved\n\n{}", FAULTY.replace(", f", ",\n        f")));
    let run = scratch.check_in("app", &["--baseline=../known.json"]);
    assert_eq!(run.says("1 finding in the baseline").code, 0);
    assert!(!run.stderr.contains("stale"));

    scratch.write("app/a.py", FAULTY.replace("load", "fresh") + FAULTY);
    assert_eq!(scratch.check(&["--baseline=known.json"]).findings(), ["app/a.py:4 cross-slot"]);

    scratch.write("app/a.py", "");
    assert_eq!(scratch.check(&["--baseline=known.json"]).says("stale baseline entry").code, 0);
}

#[test]
fn fingerprints_are_unique_and_survive_moved_lines() {
    let scratch = Scratch::with(&[]);
    let fingerprints = |text: String| {
        scratch.write("a.py", text + FAULTY + &FAULTY.replace("load", "again"));
        let report = scratch.run(&["check", "--format=gitlab"]).json();
        [0, 1].map(|index| report[index]["fingerprint"].as_str().unwrap().to_owned())
    };
    let [first, second] = fingerprints(String::new());
    assert_ne!(first, second);
    assert_eq!(fingerprints("\n\n".to_owned()), [first, second]);
}
