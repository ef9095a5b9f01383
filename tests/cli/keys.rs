//! `slotlint keys`.

use serde_json::{Value, json};

use crate::support::Scratch;

fn shop() -> Scratch {
    Scratch::with(&[
        ("keys.py", include_str!("../../fixtures/retag/keys.py")),
        ("shop.py", include_str!("../../fixtures/retag/shop.py")),
    ])
}

/// A project of one Python function, with a client `r`.
fn function(parameters: &str, body: &str) -> Scratch {
    let source = format!("import redis\n\ndef run(r: redis.Redis, {parameters}):\n    {body}\n");
    Scratch::with(&[("app.py", &source)])
}

fn inventory(project: &Scratch) -> Value {
    project.run(&["keys", "--format=json"]).json()
}

/// A template as the f-string in a builder whose parameters are `day` and `user_id`.
fn f_string(template: &Value) -> String {
    let escaped = template.as_str().unwrap().replace('{', "{{").replace('}', "}}");
    format!(
        "f\"{}\"",
        escaped.replace("<customer>", "<user_id>").replace('<', "{").replace('>', "}")
    )
}

#[test]
fn applying_the_proposed_tags_clears_the_findings() {
    let shop = shop();
    assert_eq!(shop.check(&[]).findings().len(), 3);

    let families = &inventory(&shop)["families"];
    assert_eq!(families.as_array().unwrap().len(), 1, "{families:#}");
    let proposal = &families[0]["proposal"];
    assert_eq!(proposal["kind"], "owner");
    let mut builders = shop.read("keys.py");
    for rename in proposal["renames"].as_array().unwrap() {
        builders = builders.replace(&f_string(&rename["from"]), &f_string(&rename["to"]));
    }
    shop.write("keys.py", &builders);

    assert_eq!(shop.check(&[]).findings(), [""; 0], "{builders}");
    let after = inventory(&shop);
    assert_eq!(
        after["summary"]["groups"],
        json!({"same": 3, "split": 0, "doubtful": 0, "unknown": 0})
    );
    assert_eq!(after["families"][0]["proposal"], Value::Null);
}

#[test]
fn a_key_is_listed_once_with_its_commands_and_places() {
    let inventory = inventory(&shop());
    let keys = inventory["keys"].as_array().unwrap().iter();
    let carts: Vec<&Value> =
        keys.filter(|key| key["template"].to_string().contains("cart")).collect();
    let [cart] = carts[..] else { panic!("{carts:#?}") };
    assert_eq!(cart["commands"], json!(["DEL", "MGET"]));
    assert_eq!(cart["built_at"][0]["path"], "keys.py");
    assert_eq!(cart["used_at"].as_array().unwrap().len(), 2);
}

#[test]
fn the_text_names_new_spellings_and_broken_patterns() {
    let run = shop().run(&["keys"]);
    assert_eq!(run.code, 0);
    for expected in [
        "->  user:{<user_id>}:profile",
        "The pattern `user:<user_id>:*` at shop.py:24:",
        "would miss the new keys; use `user:{<user_id>}:*`.",
        "Not ready for a cluster: 3 split groups.",
    ] {
        assert!(run.stdout.contains(expected), "expected `{expected}` in:\n{}", run.stdout);
    }
}

#[test]
fn keys_of_many_owners_must_be_split_or_share_a_constant() {
    let project = function("ids", "r.mget([f'user:{id}' for id in ids])");
    let text = project.run(&["keys"]).stdout;
    assert!(text.contains("Split each operation by key, or accept a constant tag"), "{text}");
    assert!(text.contains("To split: MGET at app.py:4:5"), "{text}");
}

#[test]
fn an_unknown_group_names_what_could_not_be_seen() {
    let project = function("other", "r.mget('{a}:1', other)");
    let group = &inventory(&project)["groups"][0];
    assert_eq!([&group["verdict"], &group["unseen"]], ["unknown", "other"]);
    assert!(project.run(&["keys"]).stdout.contains("Not shown to be ready for a cluster"));
}

#[test]
fn a_client_handed_to_a_library_is_a_blind_spot() {
    let source = "import redis, rq\n\nr = redis.Redis()\nmail = rq.Queue(connection=r)\n";
    let text = Scratch::with(&[("app.py", source)]).run(&["keys"]).stdout;
    assert!(text.contains("app.py:4:8  a client is handed to `rq.Queue`"), "{text}");
    assert!(text.contains("Not shown to be ready for a cluster: 1 blind spot."), "{text}");
}

#[test]
fn a_fault_outside_the_groups_withholds_the_all_clear() {
    let beside_a_sound_group = |line: &str| {
        let body = format!("r.mget(f'{{{{{{id}}}}}}a', f'{{{{{{id}}}}}}b')\n    {line}");
        function("id", &body).run(&["keys"]).stdout
    };
    let text = beside_a_sound_group("pass  # slotlint: ignore[empty-tag] unused");
    assert!(text.ends_with("Every group that was seen shares a slot.\n"), "{text}");
    for (line, expected) in [
        ("r.get('a{}' + id)", "Not ready for a cluster: 1 `empty-tag` error."),
        (
            r#"r.eval("redis.call('set', 'o:' .. ARGV[1], 1)", 1, f'a:{{{id}}}', id)"#,
            "1 `undeclared-script-key` error.",
        ),
        (
            "redis.RedisCluster(host='x', db=2)",
            "Not shown to be ready for a cluster: 1 `unsupported-in-cluster` warning.",
        ),
        ("r.get('a{}' + id)  # slotlint: ignore[empty-tag] later", "no comment or baseline hides"),
    ] {
        let text = beside_a_sound_group(line);
        assert!(text.contains(expected) && text.contains("`slotlint check` shows"), "{text}");
    }
}

#[test]
fn a_baseline_does_not_make_a_project_ready() {
    let project = function("id", "r.get('a{}' + id)");
    project.write("slotlint.toml", "baseline = 'known.json'");
    project.check(&["--write-baseline=known.json"]);
    let text = project.run(&["keys"]).stdout;
    assert!(text.contains("Not ready for a cluster: 1 `empty-tag` error."), "{text}");
}

#[test]
fn keys_stay_text_in_csv_and_on_the_terminal() {
    let project = function("id", r"r.get(f'=cmd,\x1b[2J:{id}')");
    assert!(!project.run(&["keys"]).stdout.contains('\x1b'));
    let csv = project.run(&["keys", "--format=csv"]).stdout;
    let row = csv::Reader::from_reader(csv.as_bytes()).into_records().next().unwrap().unwrap();
    assert_eq!([&row[0], &row[1], &row[4]], ["key", r"'=cmd,\x1b[2J:<id>", "GET"]);
}

#[test]
fn a_project_without_keys_is_not_called_ready() {
    let project = Scratch::with(&[("app.py", "print(1)\n")]);
    assert_eq!(project.run(&["keys"]).stdout, "No keys were seen.\n");
    project.run(&["keys", "missing"]).refuses("missing");
}
