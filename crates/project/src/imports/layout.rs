//! The shape of a project, as every resolver sees it. Only manifests are read from disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use slotlint_analysis::{FileId, SourceFile, Sources};

use crate::walk::{Note, Tree};
use crate::{paths, text};

#[derive(Default)]
pub struct Layout {
    pub root: PathBuf,
    pub sources: Sources,
    /// Sorted.
    pub manifests: Vec<String>,
    links: BTreeMap<String, String>,
}

impl Layout {
    pub fn new(root: &Path, tree: &Tree) -> Layout {
        let sources = Sources { files: tree.sources.files.clone() };
        let mut layout = Layout { root: root.to_owned(), sources, ..Layout::default() };
        for (path, note) in &tree.notes {
            match note {
                Note::Manifest => layout.manifests.push(path.clone()),
                Note::Link(target) => _ = layout.links.insert(path.clone(), target.clone()),
                _ => {}
            }
        }
        layout
    }

    pub fn folder_of(&self, file: FileId) -> &str {
        paths::parent(&self.sources.file(file).path)
    }

    /// The name of the project's own folder.
    pub fn root_name(&self) -> &str {
        self.root.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    pub fn file(&self, path: &str) -> Option<FileId> {
        self.sources.find(path).or_else(|| self.sources.find(&self.through_link(path)?))
    }

    /// The source files at any depth under a folder.
    pub fn files_under(&self, folder: &str) -> impl Iterator<Item = (FileId, &Arc<SourceFile>)> {
        let mut prefix = self.real_path(folder);
        if !prefix.is_empty() {
            prefix.push('/');
        }
        let files = &self.sources.files;
        let first = files.partition_point(|file| file.path < prefix);
        let numbered = (first as u32..).map(FileId).zip(&files[first..]);
        numbered.take_while(move |(_, file)| file.path.starts_with(&prefix))
    }

    pub fn has_folder(&self, folder: &str) -> bool {
        self.files_under(folder).next().is_some()
    }

    pub fn has_manifest(&self, folder: &str, name: &str) -> bool {
        self.manifests.binary_search(&paths::join(folder, name)).is_ok()
    }

    pub fn manifests_named(&self, name: &str) -> impl Iterator<Item = &str> {
        self.manifests.iter().map(String::as_str).filter(move |path| paths::name(path) == name)
    }

    /// A manifest that cannot be read lists nothing.
    pub fn read(&self, manifest: &str) -> String {
        text::read_data(&paths::absolute(&self.root, manifest)).unwrap_or_default()
    }

    pub fn real_path(&self, path: &str) -> String {
        self.through_link(path).unwrap_or_else(|| path.to_owned())
    }

    fn through_link(&self, path: &str) -> Option<String> {
        if self.links.is_empty() {
            return None;
        }
        paths::ancestors(path)
            .find_map(|link| Some(paths::join(self.links.get(link)?, paths::below(link, path)?)))
    }
}
