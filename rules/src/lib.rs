//! slotlint's rule pages, and its tables of Redis commands and clients.

mod page;
mod rule;
mod signature;

pub use page::{Example, Page};
pub use rule::{Rule, Severity};
pub use signature::Signature;
