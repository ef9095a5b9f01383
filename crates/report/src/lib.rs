//! slotlint's output formats.

mod check;
mod concise;
mod explain;
mod github;
mod gitlab;
mod human;
mod json;
mod repository;
mod sarif;
mod summary;
mod terminal;
pub mod text;

pub use check::{Format, write};
pub use explain::{write_rule_list, write_rule_page};
pub use summary::{describe_problem, write_summary};
pub use terminal::Terminal;
