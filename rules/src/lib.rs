//! slotlint's rule pages, and its tables of Redis commands and clients.

mod rule;
mod signature;

pub use rule::{Rule, Severity};
pub use signature::Signature;
