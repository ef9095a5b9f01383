//! The ignore files in force in a folder.

use std::path::Path;
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::text;

/// The later one takes precedence.
pub const IGNORE_FILES: [&str; 2] = [".gitignore", ".ignore"];

#[derive(Clone, Default)]
pub struct Ignores(Option<Arc<(Gitignore, Ignores)>>);

impl Ignores {
    /// What a project inherits from the repository around it.
    pub fn above(root: &Path) -> Ignores {
        let Some(depth) = root.ancestors().position(|folder| folder.join(".git").exists()) else {
            return Ignores::default();
        };
        let folders: Vec<&Path> = root.ancestors().take(depth + 1).collect();
        let mut ignores = Ignores::default().with(folders[depth], [".git/info/exclude"]);
        for pair in folders.windows(2).rev() {
            ignores = ignores.with(pair[1], IGNORE_FILES);
            // An ignored project was asked for by name, so those rules are not about it.
            if ignores.matches(pair[0], true) {
                return Ignores::default();
            }
        }
        ignores
    }

    /// Adds the rules of these files in `folder`. As in git, a faulty line is passed over.
    pub fn with<'a>(&self, folder: &Path, files: impl IntoIterator<Item = &'a str>) -> Ignores {
        let texts = files.into_iter().filter_map(|file| text::read_data(&folder.join(file)).ok());
        let texts: Vec<String> = texts.collect();
        if texts.is_empty() {
            return self.clone();
        }
        let mut builder = GitignoreBuilder::new(folder);
        for line in texts.iter().flat_map(|text| text.lines()) {
            builder.add_line(None, line).ok();
        }
        match builder.build() {
            Ok(rules) if !rules.is_empty() => Ignores(Some(Arc::new((rules, self.clone())))),
            _ => self.clone(),
        }
    }

    pub fn matches(&self, path: &Path, is_folder: bool) -> bool {
        let layers = std::iter::successors(self.0.as_deref(), |(_, outer)| outer.0.as_deref());
        let mut verdicts = layers.map(|(rules, _)| rules.matched(path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}
