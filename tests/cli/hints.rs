//! The settings that tell the analysis what it cannot see for itself.

use crate::support::Scratch;

/// Asserts the rules that a program breaks, without the settings and with them.
#[track_caller]
fn changes(settings: &str, (path, text): (&str, &str), before: &[&str], after: &[&str]) {
    for (settings, expected) in [("", before), (settings, after)] {
        let findings =
            Scratch::with(&[("slotlint.toml", settings), (path, text)]).check(&[]).findings();
        let rules: Vec<_> = findings.iter().map(|it| it.rsplit(' ').next().unwrap()).collect();
        assert_eq!(rules, expected, "with `{settings}`:\n{text}");
    }
}

const SPLIT: &[&str] = &["cross-slot"];
const NONE: &[&str] = &[];

#[test]
fn a_wrapper_is_judged_by_its_signature() {
    let settings = "[wrappers]\n\
        fetch_all = 'MGET keys=keys'\n\
        'shelf.drop' = 'DEL keys...'\n\
        shift_to = 'RENAME _ key key'\n\
        blend = 'SUNIONSTORE key {sources=list}'";
    for (program, after) in [
        (("a.py", "shelf.fetch_all(['a', 'b'])"), SPLIT),
        (("a.py", "shelf.fetch_all(keys=['a', 'b'])"), SPLIT),
        (("a.py", "shelf.fetch_all(['{a}1', '{a}2'])"), NONE),
        (("a.py", "shelf.drop('a', 'b')"), SPLIT),
        (("a.py", "table.drop('a', 'b')"), NONE),
        (("a.py", "shelf.shift_to('tenant', '{a}1', '{a}2')"), NONE),
        (("a.py", "shelf.shift_to('{a}', '{a}1', '{b}2')"), SPLIT),
        (("a.js", "shelf.blend('{a}1', { sources: ['{a}2', '{b}3'] });"), SPLIT),
        (("a.go", "package a\nfunc f(shelf Shelf) { shelf.drop(\"a\", \"b\") }"), SPLIT),
    ] {
        changes(settings, program, NONE, after);
    }
}

#[test]
fn a_wrapper_that_is_declared_safe_is_not_looked_into() {
    let text = "import redis\ndef fan_out(keys): redis.Redis().mget(keys)\nfan_out(['a', 'b'])";
    changes("wrappers = { fan_out = '@safe' }", ("a.py", text), SPLIT, NONE);
}

#[test]
fn a_key_prefix_counts_only_if_it_holds_a_tag() {
    let program = ("a.py", "import redis\nredis.Redis().mget('a', 'b')");
    changes("key-prefix = '{shop}:'", program, SPLIT, NONE);
    changes("key-prefix = 'shop:'", program, SPLIT, SPLIT);
}

#[test]
fn standalone_connections_are_not_judged() {
    let settings = "standalone-connections = ['sessions']";
    for (code, after) in [
        ("sessions = redis.Redis()\nsessions.mget('a', 'b')", NONE),
        ("def sessions(): return redis.Redis()\nsessions().mget('a', 'b')", NONE),
        ("class A:\n  sessions: redis.Redis\n  def f(self): self.sessions.mget('a', 'b')", NONE),
        ("sessions = redis.Redis()\np = sessions.pipeline()\np.get('a').get('b').execute()", NONE),
        ("carts = redis.Redis()\ncarts.mget('a', 'b')", SPLIT),
    ] {
        changes(settings, ("a.py", &format!("import redis\n{code}")), SPLIT, after);
    }
}

#[test]
fn client_names_mark_variables_fields_and_factories() {
    for (text, after) in [
        ("def f(shelf): shelf.rename('a', 'b')", SPLIT),
        ("def f(app): app.shelf.rename('a', 'b')", SPLIT),
        ("from company import shelf\nshelf().rename('a', 'b')", SPLIT),
        ("def f(folder): folder.rename('a', 'b')", NONE),
    ] {
        changes("client-names = ['shelf']", ("a.py", text), NONE, after);
    }
}

#[test]
fn cluster_tests_take_their_cluster_branch() {
    for (test, after) in [
        ("not spread", NONE),
        ("not env.spread", NONE),
        ("not env.spread()", NONE),
        ("spread", SPLIT),
    ] {
        let text =
            format!("import redis\ndef f(env, spread):\n  if {test}: redis.Redis().mget('a', 'b')");
        changes("cluster-tests = ['spread']", ("a.py", &text), SPLIT, after);
    }
}

#[test]
fn assuming_a_cluster_client_previews_what_it_splits_and_refuses() {
    let settings = "assume-cluster-client = true";
    changes(settings, ("a.py", "import redis\nredis.Redis().delete('a', 'b')"), SPLIT, NONE);
    changes(settings, ("a.py", "import redis\nredis.Redis().mget('a', 'b')"), SPLIT, SPLIT);
    let select = "import Redis from 'ioredis';\nnew Redis().select(2);";
    changes(settings, ("a.ts", select), NONE, &["unsupported-in-cluster"]);
}
