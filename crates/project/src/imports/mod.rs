//! Follows imports to a project's files, and finds the versions of its dependencies.
//!
//! Nothing is read or indexed until an answer needs it, and each answer is kept.

mod go;
mod javascript;
mod json;
mod layout;
mod node_files;
mod node_packages;
mod python;
mod ranges;
#[cfg(test)]
mod tests;
mod versions;

use std::collections::HashMap;
use std::hash::Hash;
use std::path::Path;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use slotlint_analysis::{FileId, JsonString, Language, Resolver};

use self::layout::Layout;
use self::ranges::Version;
pub use self::versions::is_manifest;
use crate::walk::Tree;

pub struct Imports {
    layout: Arc<Layout>,
    python: python::Roots,
    javascript: OnceLock<javascript::Modules>,
    go: OnceLock<go::Modules>,
    versions: versions::Versions,
    resolved: Memo<(FileId, String), Vec<FileId>>,
}

impl Imports {
    pub fn new(root: &Path, tree: &Tree) -> Imports {
        Imports {
            layout: Arc::new(Layout::new(root, tree)),
            python: python::Roots::default(),
            javascript: OnceLock::new(),
            go: OnceLock::new(),
            versions: versions::Versions::default(),
            resolved: Memo::default(),
        }
    }

    fn go(&self) -> &go::Modules {
        self.go.get_or_init(|| go::Modules::read(&self.layout))
    }
}

impl Resolver for Imports {
    fn resolve(&self, from: FileId, specifier: &str) -> Vec<FileId> {
        self.resolved.get((from, specifier.to_owned()), || {
            let layout = &self.layout;
            let mut files = match layout.sources.file(from).language.family() {
                Language::Python => Vec::from_iter(self.python.resolve(layout, from, specifier)),
                Language::Go => self.go().resolve(layout, from, specifier),
                Language::Lua => Vec::new(),
                _ => {
                    let modules = self.javascript.get_or_init(|| javascript::Modules::new(layout));
                    Vec::from_iter(modules.resolve(from, specifier))
                }
            };
            files.retain(|&file| file != from);
            files
        })
    }

    fn json_strings(&self, from: FileId, specifier: &str) -> Vec<JsonString> {
        json::strings(&self.layout, from, specifier)
    }

    fn version(&self, from: FileId, package: &str) -> Option<Version> {
        let folder = self.layout.folder_of(from);
        match self.layout.sources.file(from).language.family() {
            Language::Go => self.go().version(folder, package),
            language => self.versions.find(&self.layout, language, folder, package),
        }
    }
}

/// Two threads may work out one answer at once, which is cheaper than making either wait.
struct Memo<K, V>(RwLock<HashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(RwLock::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    fn get(&self, key: K, work_out: impl FnOnce() -> V) -> V {
        if let Some(value) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return value.clone();
        }
        let value = work_out();
        self.0.write().unwrap_or_else(PoisonError::into_inner).insert(key, value.clone());
        value
    }
}
