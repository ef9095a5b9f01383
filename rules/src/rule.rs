//! The rules and their default severities.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Severity {
    Advice,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Severity::Advice => "advice",
            Severity::Warning => "warning",
            Severity::Error => "error",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Rule {
    CrossSlot,
    PossibleCrossSlot,
    EmptyTag,
    UnclosedTag,
    IgnoredTag,
    UninterpolatedTag,
    UndeclaredScriptKey,
    UnsupportedInCluster,
    HotTag,
    UnusedSuppression,
    UnknownKeys,
}

impl Rule {
    pub const ALL: [Rule; 11] = [
        Rule::CrossSlot,
        Rule::PossibleCrossSlot,
        Rule::EmptyTag,
        Rule::UnclosedTag,
        Rule::IgnoredTag,
        Rule::UninterpolatedTag,
        Rule::UndeclaredScriptKey,
        Rule::UnsupportedInCluster,
        Rule::HotTag,
        Rule::UnusedSuppression,
        Rule::UnknownKeys,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Rule::CrossSlot => "cross-slot",
            Rule::PossibleCrossSlot => "possible-cross-slot",
            Rule::EmptyTag => "empty-tag",
            Rule::UnclosedTag => "unclosed-tag",
            Rule::IgnoredTag => "ignored-tag",
            Rule::UninterpolatedTag => "uninterpolated-tag",
            Rule::UndeclaredScriptKey => "undeclared-script-key",
            Rule::UnsupportedInCluster => "unsupported-in-cluster",
            Rule::HotTag => "hot-tag",
            Rule::UnusedSuppression => "unused-suppression",
            Rule::UnknownKeys => "unknown-keys",
        }
    }

    pub fn from_name(name: &str) -> Option<Rule> {
        Rule::ALL.into_iter().find(|rule| rule.name() == name)
    }

    pub fn default_severity(self) -> Severity {
        match self {
            Rule::CrossSlot
            | Rule::EmptyTag
            | Rule::UnclosedTag
            | Rule::UndeclaredScriptKey
            | Rule::UnknownKeys => Severity::Error,
            Rule::HotTag => Severity::Advice,
            _ => Severity::Warning,
        }
    }

    /// `unknown-keys` is for teams that want proof, and fires on code that may well be right.
    pub fn is_on_by_default(self) -> bool {
        self != Rule::UnknownKeys
    }
}
