//! A choice of paths within one project.

use std::collections::BTreeSet;

use crate::paths;

/// Files and folders, relative to the project.
#[derive(Clone, Debug, Default)]
pub struct Scope(BTreeSet<String>);

impl Scope {
    pub fn everything() -> Scope {
        Scope(BTreeSet::from([String::new()]))
    }

    pub fn add(&mut self, path: String) {
        self.0.insert(path);
    }

    /// Whether `path` is chosen, or lies in a chosen folder.
    pub fn covers(&self, path: &str) -> bool {
        self.0.contains("") || paths::ancestors(path).any(|path| self.0.contains(path))
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn names(&self, path: &str) -> bool {
        self.0.contains(path)
    }

    /// The chosen paths that lie inside `folder`, which is not the top one.
    pub fn within(&self, folder: &str) -> impl Iterator<Item = &str> {
        let prefix = format!("{folder}/");
        let rest = self.0.range(prefix.clone()..);
        rest.take_while(move |path| path.starts_with(&prefix)).map(String::as_str)
    }
}
