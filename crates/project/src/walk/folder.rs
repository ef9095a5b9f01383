//! Decides which folders are entered and which files are read.

use std::ffi::OsString;
use std::fs::FileType;
use std::io;
use std::path::{Path, PathBuf};

use slotlint_analysis::Language;

use super::ignores::{IGNORE_FILES, Ignores};
use super::kinds;
use crate::config::Config;
use crate::root::MARKERS;
use crate::scope::Scope;
use crate::{LeftOut, paths};

/// One listing answers every question about a folder, so that none costs a system call.
#[derive(Default)]
pub struct Listing(pub Vec<(OsString, FileType)>);

impl Listing {
    /// A folder that does not exist is empty: an unsaved file may yet belong to it.
    fn read(folder: &Path) -> io::Result<Listing> {
        let entries = match folder.read_dir() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Listing::default()),
            entries => entries?,
        };
        let entries =
            entries.map(|entry| entry.and_then(|it| Ok((it.file_name(), it.file_type()?))));
        entries.collect::<io::Result<_>>().map(Listing)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(entry, _)| entry == name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|(name, _)| name.to_str())
    }
}

pub struct Folder {
    pub path: String,
    pub absolute: PathBuf,
    pub listing: Listing,
    ignores: Ignores,
}

/// Why a folder was not entered.
pub enum Barred {
    Unremarkable,
    LeftOut(LeftOut),
    OtherProject,
    Unreadable(io::Error),
}

pub struct Filter<'a> {
    pub root: &'a Path,
    pub config: &'a Config,
    /// The project's extent: everything, unless it is made of loose paths.
    pub extent: &'a Scope,
}

impl Filter<'_> {
    pub fn top(&self) -> io::Result<Folder> {
        let listing = Listing::read(self.root)?;
        Ok(open(String::new(), self.root.to_owned(), listing, &Ignores::above(self.root)))
    }

    pub fn enter(&self, parent: &Folder, path: &str, absolute: PathBuf) -> Result<Folder, Barred> {
        let name = paths::name(path);
        // The folders on the way to a loose path are above the project, and are not judged.
        let is_judged = self.extent.covers(&parent.path);
        let leads_in = || self.extent.names(path) || self.extent.within(path).next().is_some();
        if kinds::is_bookkeeping(name) || !(is_judged || leads_in()) {
            return Err(Barred::Unremarkable);
        }
        let bar = |kind: Option<LeftOut>| match kind.filter(|_| is_judged) {
            Some(kind) => Err(Barred::LeftOut(kind)),
            None => Ok(()),
        };
        bar(self.leaves_out_folder(parent, path, &absolute))?;
        let listing = Listing::read(&absolute).map_err(Barred::Unreadable)?;
        if MARKERS.iter().any(|marker| listing.has(marker)) {
            return Err(Barred::OtherProject);
        }
        let beside_manifest = || {
            ["package.json", "pyproject.toml", "setup.py"]
                .iter()
                .any(|name| parent.listing.has(name))
        };
        bar(self.unless_included(kinds::of_folder_content(name, &listing, beside_manifest)))?;
        Ok(open(path.to_owned(), absolute, listing, &parent.ignores))
    }

    /// Enters each folder on the way to `path`.
    pub fn reach(&self, path: &str) -> Result<Folder, Barred> {
        let mut folder = self.top().map_err(Barred::Unreadable)?;
        for name in paths::segments(path) {
            let (path, absolute) = (paths::join(&folder.path, name), folder.absolute.join(name));
            folder = self.enter(&folder, &path, absolute)?;
        }
        Ok(folder)
    }

    pub fn leaves_out_folder(
        &self,
        parent: &Folder,
        path: &str,
        absolute: &Path,
    ) -> Option<LeftOut> {
        self.by_name(kinds::of_folder_name(paths::name(path)), parent, path, absolute, true)
    }

    pub fn leaves_out_file(
        &self,
        folder: &Folder,
        path: &str,
        absolute: &Path,
        language: Language,
    ) -> Option<LeftOut> {
        self.by_name(
            kinds::of_file_name(paths::name(path), language),
            folder,
            path,
            absolute,
            false,
        )
    }

    pub fn leaves_out_text(&self, text: &str, language: Language) -> Option<LeftOut> {
        self.unless_included(kinds::of_file_content(text, language))
    }

    fn by_name(
        &self,
        kind: Option<LeftOut>,
        parent: &Folder,
        path: &str,
        absolute: &Path,
        is_folder: bool,
    ) -> Option<LeftOut> {
        if self.config.exclude.matches(path, is_folder) {
            return Some(LeftOut::Excluded);
        }
        self.unless_included(kind).or_else(|| {
            let ignored = self.unless_included(Some(LeftOut::Ignored));
            ignored.filter(|_| parent.ignores.matches(absolute, is_folder))
        })
    }

    fn unless_included(&self, kind: Option<LeftOut>) -> Option<LeftOut> {
        kind.filter(|kind| !self.config.include.contains(kind))
    }
}

fn open(path: String, absolute: PathBuf, listing: Listing, outer: &Ignores) -> Folder {
    let ignores = outer.with(&absolute, IGNORE_FILES.into_iter().filter(|name| listing.has(name)));
    Folder { path, absolute, listing, ignores }
}
