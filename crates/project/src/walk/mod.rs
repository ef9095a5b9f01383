//! Lists and reads a project's files, in parallel.
//!
//! The `ignore` crate matches the patterns, but its walker is not used: it hides what it ignores,
//! which the summary counts, and it runs on threads of its own.

mod folder;
mod ignores;
mod kinds;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::FileType;
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use slotlint_analysis::{Language, SourceFile, Sources};

pub use self::folder::Filter;
use self::folder::{Barred, Folder};
pub use self::ignores::IGNORE_FILES;
pub use self::kinds::language_of;
use crate::text::{self, Unusable};
use crate::{LeftOut, imports, paths, suppress};

/// What a walk found, by path relative to the project.
#[derive(Debug, Default)]
pub struct Tree {
    pub sources: Sources,
    /// Everything noteworthy, in a few entries beside the many sources.
    pub notes: BTreeMap<String, Note>,
}

#[derive(Debug)]
pub enum Note {
    /// A source file that may hold a suppression. It is searched while it is still in the cache.
    MentionsSlotlint,
    Manifest,
    /// A symbolic link to this path in the project, which is read under its own name.
    Link(String),
    LeftOutFile(LeftOut),
    LeftOutFolder(LeftOut),
    OtherProject,
    Unusable(Unusable),
}

impl Tree {
    pub fn read(filter: &Filter) -> io::Result<Tree> {
        let walk = Walk { filter, tree: Mutex::default() };
        walk.visit(&filter.top()?);
        let mut tree = walk.tree.into_inner().expect("nothing panics while holding the lock");
        tree.sources.files.par_sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(tree)
    }

    /// Replaces or adds one file, unless it is left out.
    pub fn put(&mut self, filter: &Filter, path: &str, text: Result<String, Unusable>) {
        let Some(language) = language_of(path) else { return };
        if self.sources.find(path).is_none() && !self.admit(filter, path, language) {
            return;
        }
        self.remove(path);
        let (file, note) = load(filter, path, language, text);
        self.notes.extend(note.map(|note| (path.to_owned(), note)));
        if let Some(file) = file {
            let files = &mut self.sources.files;
            files.insert(files.partition_point(|other| other.path < file.path), file);
        }
    }

    /// Removes a file, or a folder with all that it holds.
    pub fn remove(&mut self, path: &str) {
        self.sources.files.retain(|file| paths::below(path, &file.path).is_none());
        self.notes.retain(|noted, _| paths::below(path, noted).is_none());
    }

    /// Judges a file that the walk did not read, as the walk would have.
    fn admit(&mut self, filter: &Filter, path: &str, language: Language) -> bool {
        let left_out = match filter.reach(paths::parent(path)) {
            Ok(folder) => {
                let absolute = paths::absolute(filter.root, path);
                filter.leaves_out_file(&folder, path, &absolute, language)
            }
            Err(_) => return false,
        };
        self.notes.extend(left_out.map(|kind| (path.to_owned(), Note::LeftOutFile(kind))));
        left_out.is_none()
    }
}

type Found = (Option<Arc<SourceFile>>, Option<Note>);

fn load(filter: &Filter, path: &str, language: Language, text: Result<String, Unusable>) -> Found {
    let text = match text {
        // The grammars end no line at a lone CR. The swap moves no offset, line or column.
        Ok(text) if !text.contains('\n') => text.replace('\r', "\n"),
        Ok(text) => text,
        Err(unusable) => return (None, Some(Note::Unusable(unusable))),
    };
    if let Some(kind) = filter.leaves_out_text(&text, language) {
        return (None, Some(Note::LeftOutFile(kind)));
    }
    let note = suppress::may_hold_suppression(&text).then_some(Note::MentionsSlotlint);
    (Some(Arc::new(SourceFile::new(path.to_owned(), language, text))), note)
}

struct Walk<'a> {
    filter: &'a Filter<'a>,
    tree: Mutex<Tree>,
}

impl Walk<'_> {
    fn visit(&self, folder: &Folder) {
        folder.listing.0.par_iter().for_each(|(name, file_type)| {
            let path = paths::join(&folder.path, &name.to_string_lossy());
            let (file, note) = match file_type.is_dir() {
                true => (None, self.descend(folder, name, &path)),
                false => self.entry(folder, name, &path, *file_type),
            };
            if file.is_some() || note.is_some() {
                let mut tree = self.tree.lock().expect("nothing panics while holding the lock");
                tree.sources.files.extend(file);
                tree.notes.extend(note.map(|note| (path, note)));
            }
        });
    }

    fn descend(&self, parent: &Folder, name: &OsStr, path: &str) -> Option<Note> {
        match self.filter.enter(parent, path, parent.absolute.join(name)) {
            Ok(folder) => {
                self.visit(&folder);
                None
            }
            Err(Barred::Unremarkable) => None,
            Err(Barred::LeftOut(kind)) => Some(Note::LeftOutFolder(kind)),
            Err(Barred::OtherProject) => Some(Note::OtherProject),
            Err(Barred::Unreadable(error)) => Some(Note::Unusable(error.into())),
        }
    }

    fn entry(&self, folder: &Folder, name: &OsStr, path: &str, file_type: FileType) -> Found {
        if imports::is_manifest(path) {
            return (None, Some(Note::Manifest));
        }
        let language = language_of(paths::name(path));
        if !(language.is_some() || file_type.is_symlink()) || !self.filter.extent.covers(path) {
            return (None, None);
        }
        let absolute = folder.absolute.join(name);
        let Some(language) = language else {
            return (None, self.linked_folder(folder, path, &absolute));
        };
        if let Some(kind) = self.filter.leaves_out_file(folder, path, &absolute, language) {
            return (None, Some(Note::LeftOutFile(kind)));
        }
        let text = if file_type.is_file() {
            text::read_source(&absolute)
        } else if file_type.is_symlink() {
            match self.target(&absolute) {
                // A script is looked up by the path that its loader spells, and has no findings
                // of its own to report twice.
                Ok(_) if language == Language::Lua && absolute.is_file() => {
                    text::read_source(&absolute)
                }
                Ok(target) => return (None, Some(Note::Link(target))),
                Err(unusable) => Err(unusable),
            }
        } else {
            Err(Unusable::Special)
        };
        load(self.filter, path, language, text)
    }

    /// Links are never entered, so a loop of them does no harm.
    fn linked_folder(&self, parent: &Folder, path: &str, absolute: &Path) -> Option<Note> {
        if !absolute.is_dir() {
            return None;
        }
        if let Some(kind) = self.filter.leaves_out_folder(parent, path, absolute) {
            return Some(Note::LeftOutFolder(kind));
        }
        Some(self.target(absolute).map_or_else(Note::Unusable, Note::Link))
    }

    fn target(&self, link: &Path) -> Result<String, Unusable> {
        let target = paths::inside(self.filter.root, &dunce::canonicalize(link)?);
        target.filter(|target| self.filter.extent.covers(target)).ok_or(Unusable::Outside)
    }
}
