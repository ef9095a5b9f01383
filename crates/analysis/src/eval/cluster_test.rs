//! Tests of "is this a Redis cluster?". The code is assumed to reach one, so they have an answer.

use slotlint_syntax::ir::{Expr, ExprKind, Operator};

use super::{Machine, Value};
use crate::naming::{self, contains_any, has_word};
use crate::program::walk::{last_name, literal};

/// Words that make a name a flag rather than a thing.
const FLAG_WORDS: &[&str] = &[
    "is",
    "use",
    "uses",
    "using",
    "enable",
    "enabled",
    "disable",
    "disabled",
    "mode",
    "clustered",
    "clustering",
    "has",
    "with",
    "check",
];
const NEUTRAL_WORDS: &[&str] = &[
    "cluster",
    "redis",
    "valkey",
    "client",
    "conn",
    "connection",
    "cache",
    "flag",
    "get",
    "should",
    "support",
    "supports",
    "instance",
    "on",
    "in",
    "a",
    "type",
    "aware",
    "safe",
    "compatible",
    "env",
    "config",
    "hash",
    "tag",
    "tags",
    "standalone",
    "queue",
];
const NEGATIONS: &[&str] = &["no", "non", "not", "disable", "disabled", "standalone"];
const OTHER_PRODUCTS: &[&str] = &[
    "kube",
    "k8s",
    "mongo",
    "elastic",
    "kafka",
    "pm2",
    "postgres",
    "mysql",
    "clickhouse",
    "nats",
    "etcd",
    "spark",
];

/// How sure a name is to be about a Redis cluster, and what it is on one.
enum Reading {
    Flag(bool),
    /// It may also name the cluster's client or address.
    Setting(bool),
}

fn read_name(name: &str, context: &str) -> Option<Reading> {
    if !contains_any(name, &["cluster", "standalone"]) || contains_any(context, OTHER_PRODUCTS) {
        return None;
    }

    let has = |list: &[&str]| has_word(name, list);
    let says_redis = naming::says_redis(context);
    let is_known = |word: &str| {
        [FLAG_WORDS, NEUTRAL_WORDS, NEGATIONS].iter().any(|list| naming::is_one_of(word, list))
    };
    if !says_redis && !naming::words(name).all(is_known) {
        return None;
    }
    let on_cluster = !has(NEGATIONS);
    if has(FLAG_WORDS) && !has(&["type"]) {
        Some(Reading::Flag(on_cluster))
    } else {
        let is_setting = says_redis
            || has_word(
                context,
                &[
                    "config", "conf", "cfg", "options", "opts", "opt", "settings", "env", "self",
                    "this",
                ],
            );
        is_setting.then_some(Reading::Setting(on_cluster))
    }
}

/// What a value that a setting is compared with says: that it is on, or that it is off.
fn switch_position(expr: &Expr) -> Option<bool> {
    match &expr.kind {
        ExprKind::Bool(on) => Some(*on),
        ExprKind::Int(number @ (0 | 1)) => Some(*number == 1),
        ExprKind::List(values) => switch_position(&values.first()?.value),
        _ => match literal(expr)?.to_lowercase().as_str() {
            "true" | "1" | "yes" | "on" | "enabled" => Some(true),
            "false" | "0" | "no" | "off" | "disabled" | "" => Some(false),
            _ => None,
        },
    }
}

impl<'a> Machine<'a> {
    fn read_setting(&self, expr: &Expr) -> Option<Reading> {
        let context = self.source(self.at(expr.span));
        let name = match &expr.kind {
            ExprKind::Name(name) | ExprKind::Member(_, name) => name.as_str(),
            ExprKind::Index(_, key) => literal(key)?,
            ExprKind::Call { callee, args, is_new: false } => {
                let name = last_name(callee)?;
                let first = args.first().map(|arg| &arg.value);
                match (&callee.kind, name) {
                    (ExprKind::Member(inner, _), "lower" | "toLowerCase" | "strip" | "trim") => {
                        return self.read_setting(inner);
                    }
                    (_, "bool" | "Boolean" | "len" | "ToLower") => {
                        return self.read_setting(first?);
                    }
                    (_, "hasattr") if contains_any(context, &["nonatomic", "keyslot"]) => {
                        return Some(Reading::Flag(true));
                    }
                    (_, "getattr") => literal(&args.get(1)?.value)?,
                    _ if has_word(name, &["get", "getenv", "env", "bool"])
                        && let Some(setting) = first.and_then(literal) =>
                    {
                        setting
                    }
                    // `useCluster(options)` and `withCluster(f)` do something; only a question has an answer.
                    _ if first.is_some()
                        && !has_word(name, &["is", "enabled", "check"])
                        && !self.program.settings.cluster_tests.iter().any(|test| test == name) =>
                    {
                        return None;
                    }
                    _ => name,
                }
            }
            _ => return None,
        };
        if self.program.settings.cluster_tests.iter().any(|test| naming::last_segment(test) == name)
        {
            return Some(Reading::Flag(true));
        }
        read_name(name, context)
    }

    /// The answer to an expression that can be nothing but such a test, wherever it stands.
    pub(super) fn cluster_flag(&self, expr: &Expr) -> Option<bool> {
        match &expr.kind {
            ExprKind::Binary(Operator::Equal | Operator::In, left, right) => {
                self.compared_setting(left, right).or_else(|| self.compared_setting(right, left))
            }
            // A bare name may be a function that is about to be called.
            ExprKind::Name(_) => None,
            _ => match self.read_setting(expr)? {
                Reading::Flag(holds) => Some(holds),
                Reading::Setting(_) => None,
            },
        }
    }

    fn compared_setting(&self, setting: &Expr, value: &Expr) -> Option<bool> {
        if let (Some(on), Some(Reading::Flag(holds) | Reading::Setting(holds))) =
            (switch_position(value), self.read_setting(setting))
        {
            return Some(on == holds);
        }
        // `mode == "cluster"`, `kind == Kind.SENTINEL`
        let constant = literal(value)
            .or_else(|| last_name(value).filter(|name| name.starts_with(char::is_uppercase)))?;
        if constant.len() > 32
            || !contains_any(constant, &["cluster", "standalone", "single", "sentinel"])
        {
            return None;
        }
        let subject = self.source(self.at(setting.span));
        let is_mode = naming::says_redis(subject)
            || contains_any(
                subject,
                &["mode", "type", "kind", "topology", "scheme", ".name", "__name__"],
            );
        let is_mode = is_mode
            && naming::words(constant).all(|word| {
                [FLAG_WORDS, NEUTRAL_WORDS, NEGATIONS, &["single", "sentinel", "node"]]
                    .iter()
                    .any(|list| naming::is_one_of(word, list))
            });
        (is_mode && !contains_any(subject, OTHER_PRODUCTS)).then(|| {
            has_word(constant, &["cluster", "clustered"]) && !has_word(constant, NEGATIONS)
        })
    }

    /// The answer to an expression that is used as a condition.
    pub(super) fn cluster_test(&mut self, expr: &'a Expr) -> Option<bool> {
        let reading = self.read_setting(expr)?;
        self.tested_cluster_in = self.current_function();
        match reading {
            Reading::Flag(holds) => Some(holds),
            Reading::Setting(holds) => {
                let value = self.eval(expr);
                let alternatives = self.alternatives(&value, self.at(expr.span));
                let is_thing = |value: &Value| matches!(value, Value::Client(_) | Value::Object(_));
                (!alternatives.iter().any(|(_, value)| is_thing(value))).then_some(holds)
            }
        }
    }
}
