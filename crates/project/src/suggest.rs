//! Answers a misspelt name with the nearest real one.

use slotlint_rules::Rule;

const LEAST_SIMILARITY: f64 = 0.8;

/// Such as ``unknown rule `crossslot`; did you mean `cross-slot`?``.
pub fn unknown(kind: &str, name: &str, known: &[&str]) -> String {
    let spelling = name.to_lowercase().replace('_', "-");
    let nearest = known
        .iter()
        .map(|known| (strsim::jaro_winkler(&spelling, known), known))
        .filter(|(similarity, _)| *similarity >= LEAST_SIMILARITY)
        .max_by(|a, b| a.0.total_cmp(&b.0));
    match nearest {
        Some((_, nearest)) => format!("unknown {kind} `{name}`; did you mean `{nearest}`?"),
        None => format!("unknown {kind} `{name}`; expected one of {}", known.join(", ")),
    }
}

pub fn parse_rule(name: &str) -> Result<Rule, String> {
    Rule::from_name(name).ok_or_else(|| unknown("rule", name, &Rule::ALL.map(Rule::name)))
}
