//! Files are analysed in the order of their names, which must not show in the findings.

use fastrand::Rng;
use serde_json::Value;

use crate::support::Scratch;

/// `@0` to `@5` stand for the files' names. Each project has what order could decide: several
/// callers of a wrapper, several constructions of a class, and an import cycle.
type Project = [&'static str; 6];

const PYTHON: Project = [
    "import redis, @1\nr = redis.Redis()\nSUFFIX = ':b'\n\
     def both(a, b): r.mget(a, b)\n\
     def one(key): r.get(key)\n\
     def cycle(id): r.mget(@1.key(id), f'u:{id}:a')\n",
    "import @0\ndef key(id): return f'u:{id}' + @0.SUFFIX\ndef broken(id): return '{' + id\n",
    "from @0 import r\nclass Store:\n  def __init__(self, prefix): self.prefix = prefix\n  \
     def load(self): r.mget(self.prefix + ':a', self.prefix + ':b')\n",
    "from @0 import both, one\nfrom @1 import broken\nfrom @2 import Store\n\
     def f(id): both(f'a:{id}', f'b:{id}'); one(broken(id)); Store('cart').load()\n",
    "from @0 import both, r\nfrom @1 import broken\nfrom @2 import Store\n\
     def g(user): both(f'c:{user}', 'd'); r.get(broken(user)); Store('till').load()\n",
    "from @0 import both\nfrom @2 import Store\n\
     def h(): both('{a}1', '{a}2'); Store('{shop}').load()\n",
];

const TYPESCRIPT: Project = [
    "import Redis from 'ioredis'; import { key } from './@1';\n\
     export const r = new Redis(), SUFFIX = ':b';\n\
     export function both(a, b) { r.mget(a, b); }\n\
     export function cycle(id) { r.mget(key(id), `u:${id}:a`); }\n",
    "import { SUFFIX } from './@0';\nexport const key = (id) => `u:${id}${SUFFIX}`;\n",
    "import { r } from './@0';\nexport abstract class Store {\n\
     load() { r.mget(this.name() + ':a', this.name() + ':b'); } }\n",
    "import { both } from './@0'; import { Store } from './@2';\n\
     both('a', 'b');\nclass Cart extends Store { name() { return 'cart'; } }\n",
    "import { both } from './@0'; import { Store } from './@2';\n\
     both('c', 'd');\nclass Till extends Store { name() { return 'till'; } }\n",
    "import { both } from './@0'; import { Store } from './@2';\n\
     both('{a}1', '{a}2');\nclass Shop extends Store { name() { return '{shop}'; } }\n",
];

const GO: Project = [
    "package shop\nimport \"github.com/redis/go-redis/v9\"\nvar r *redis.Client\n\
     func both(keys ...string) { r.MGet(ctx, keys...) }\n",
    "package shop\nconst suffix = \":b\"\nfunc key(id string) string { return \"u:\" + id + suffix }\n",
    "package shop\ntype Store struct{ prefix string }\n\
     func (s *Store) load() { r.MGet(ctx, s.prefix+\":a\", s.prefix+suffix) }\n",
    "package shop\nfunc f(id string) { both(key(id), \"a\"); (&Store{prefix: \"cart\"}).load() }\n",
    "package shop\nfunc g(id string) { both(key(id), \"b\"); (&Store{prefix: \"till\"}).load() }\n",
    "package shop\nfunc h() { both(\"{a}1\", \"{a}2\"); (&Store{prefix: \"{shop}\"}).load() }\n",
];

/// The findings and group counts, with each file's number in place of its name.
fn results(project: Project, extension: &str, names: [&str; 6]) -> (Vec<String>, Value) {
    let numbered = || names.iter().enumerate().map(|(index, name)| (format!("@{index}"), name));
    let scratch = Scratch::with(&[]);
    for (name, text) in names.iter().zip(project) {
        let text = numbered().fold(text.to_owned(), |text, (at, name)| text.replace(&at, name));
        scratch.write(&format!("{name}.{extension}"), text);
    }
    let run = scratch.check(&[]);
    let output = numbered().fold(run.stdout, |text, (at, name)| text.replace(name, &at));
    let output: Value = serde_json::from_str(&output).unwrap();
    let brief =
        |it: &Value| format!("{} {} {} {}", it["path"], it["start"], it["rule"], it["severity"]);
    let mut findings: Vec<_> = output["findings"].as_array().unwrap().iter().map(brief).collect();
    findings.sort();
    (findings, output["summary"]["groups"].clone())
}

#[test]
fn renaming_files_so_that_they_sort_otherwise_changes_no_result() {
    let mut rng = Rng::with_seed(1);
    for (project, extension) in [(PYTHON, "py"), (TYPESCRIPT, "ts"), (GO, "go")] {
        let mut names = ["unita", "unitb", "unitc", "unitd", "unite", "unitf"];
        let first = results(project, extension, names);
        assert!(first.0.len() >= 3, "{first:#?}");
        for _ in 0..8 {
            rng.shuffle(&mut names);
            assert_eq!(results(project, extension, names), first, "{extension} {names:?}");
        }
    }
}
