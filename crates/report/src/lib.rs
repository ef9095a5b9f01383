//! slotlint's output formats.

mod check;
mod concise;
mod explain;
mod github;
mod gitlab;
mod human;
mod json;
mod keys;
mod repository;
mod sarif;
mod slot;
mod summary;
mod table;
mod terminal;
pub mod text;

pub use check::{Format, write};
pub use explain::{write_rule_list, write_rule_page};
pub use keys::write_keys;
pub use slot::{SlotOptions, SlotWriter};
pub use summary::{describe_problem, write_summary};
pub use table::TableFormat;
pub use terminal::Terminal;
