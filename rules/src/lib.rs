//! slotlint's rule pages, and its tables of Redis commands and clients.

mod behaviour;
mod command;
mod library;
mod page;
mod rule;
mod signature;

pub use behaviour::{Behaviour, Outcome, Route, Situation};
pub use command::{Begin, Command, Find, KeySpec};
pub use library::{Ecosystem, Library, Method};
pub use page::{Example, Page};
pub use rule::{Rule, Severity};
pub use signature::{Action, Parameter, Role, Shape, Signature, SignatureError, Verb};

/// Folds the clients' spellings of a name together: `zUnionStore`, `ZUnionStore`, `eval_ro`.
pub fn normalise(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase()).collect()
}
