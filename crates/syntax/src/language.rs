//! The languages that slotlint reads.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Python,
    JavaScript,
    TypeScript,
    Tsx,
    Go,
    Lua,
}

impl Language {
    pub fn from_extension(extension: &str) -> Option<Language> {
        Some(match extension {
            "py" => Language::Python,
            "js" | "jsx" | "mjs" | "cjs" => Language::JavaScript,
            "ts" | "mts" | "cts" => Language::TypeScript,
            "tsx" => Language::Tsx,
            "go" => Language::Go,
            "lua" => Language::Lua,
            _ => return None,
        })
    }

    /// Folds TypeScript into JavaScript, with which it shares modules, built-ins and clients.
    pub fn family(self) -> Language {
        match self {
            Language::TypeScript | Language::Tsx => Language::JavaScript,
            other => other,
        }
    }
}
