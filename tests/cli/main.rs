//! The real binary, driven as users drive it. One test binary, because linking is slow.

mod baseline_file;
mod command_line;
mod demo;
mod extremes;
mod file_order;
mod formats;
mod hints;
mod inputs;
mod keys;
mod mutants;
mod programs;
mod projects;
mod reporting;
mod rule_pages;
mod server;
mod settings;
mod slot;
mod support;
mod suppressions;
