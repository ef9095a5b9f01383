//! The file system that `oxc_resolver` is shown: the project as if it were installed and built.
//!
//! Source files are the ones in memory. Each `node_modules` holds links to the project's own
//! packages and nothing else, so installing changes no answer. A file of build output exists
//! wherever its source does.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use oxc_resolver::{FileMetadata, FileSystem, ResolveError};
use serde::de::IgnoredAny;
use slotlint_analysis::FileId;

use super::layout::Layout;
use super::node_packages::{Packages, split_specifier};
use crate::{paths, text};

/// In order of preference: what is written before what may be compiled from it.
pub const EXTENSIONS: [&str; 9] =
    [".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts"];

const OUTPUT_FOLDERS: [&str; 10] =
    ["dist", "build", "lib", "out", "esm", "es", "cjs", "commonjs", "module", "types"];

pub const SOURCE_FOLDERS: [&str; 4] = ["src", "source", "lib", ""];

#[derive(Clone, Default)]
pub struct NodeFiles {
    pub layout: Arc<Layout>,
    packages: Arc<OnceLock<Packages>>,
}

/// What a path through `node_modules` stands for.
enum Place {
    /// `node_modules` itself, or a scope in it.
    Container,
    /// A package's own entry, by the folder that it leads to.
    Link(String),
    Plain(String),
}

impl NodeFiles {
    pub fn of(layout: &Arc<Layout>) -> NodeFiles {
        NodeFiles { layout: layout.clone(), packages: Arc::default() }
    }

    pub fn packages(&self) -> &Packages {
        self.packages.get_or_init(|| Packages::read(&self.layout))
    }

    /// The source file at `path`, or the one that it would be built from.
    pub fn source(&self, path: &Path) -> Option<FileId> {
        let Place::Plain(path) = self.place(path)? else { return None };
        self.layout.file(&path).or_else(|| self.built_from(&path))
    }

    /// A file by its path less the extension, or a folder's index.
    pub fn module(&self, stem: &str) -> Option<FileId> {
        let stems = [stem.to_owned(), paths::join(stem, "index")];
        let mut candidates = stems.iter().flat_map(|stem| EXTENSIONS.map(|it| [stem, it].concat()));
        candidates.find_map(|path| self.layout.file(&path))
    }

    fn built_from(&self, path: &str) -> Option<FileId> {
        let (package, mut rest) = self.split_output(without_extension(path)?)?;
        loop {
            let stem = |folder| paths::join(&paths::join(package, folder), rest);
            if let Some(file) = SOURCE_FOLDERS.iter().find_map(|folder| self.module(&stem(folder)))
            {
                return Some(file);
            }
            // As in `dist/esm/keys.js`.
            rest = rest.split_once('/').filter(|(folder, _)| OUTPUT_FOLDERS.contains(folder))?.1;
        }
    }

    /// The package whose output folder holds `path`, and the way on from that folder.
    fn split_output<'a>(&self, path: &'a str) -> Option<(&'a str, &'a str)> {
        let output = paths::ancestors(path).find(|folder| {
            OUTPUT_FOLDERS.contains(&paths::name(folder))
                && self.layout.has_manifest(paths::parent(folder), "package.json")
        })?;
        Some((paths::parent(output), paths::below(output, path)?))
    }

    fn place(&self, path: &Path) -> Option<Place> {
        let path = paths::inside(&self.layout.root, path)?;
        let modules = paths::ancestors(&path).filter(|it| paths::name(it) == "node_modules").last();
        let Some(modules) = modules.filter(|_| self.layout.file(&path).is_none()) else {
            return Some(Place::Plain(path));
        };
        let specifier = paths::below(modules, &path)?;
        if specifier.is_empty() || (specifier.starts_with('@') && !specifier.contains('/')) {
            return Some(Place::Container);
        }
        let (name, rest) = split_specifier(specifier);
        let folder = self.packages().under(paths::parent(modules), name)?;
        Some(if rest.is_empty() {
            Place::Link(folder.to_owned())
        } else {
            Place::Plain(paths::join(folder, rest))
        })
    }

    /// Where a path is on disk. Settings may lie above the project, but installed packages are hidden.
    fn on_disk(&self, path: &Path) -> io::Result<PathBuf> {
        match self.place(path) {
            Some(Place::Plain(path) | Place::Link(path)) => {
                Ok(paths::absolute(&self.layout.root, &path))
            }
            Some(Place::Container) => Ok(path.to_owned()),
            None if self.layout.root.starts_with(path)
                || !path.iter().any(|it| it == "node_modules") =>
            {
                Ok(path.to_owned())
            }
            None => Err(io::ErrorKind::NotFound.into()),
        }
    }
}

pub fn without_extension(path: &str) -> Option<&str> {
    let stem = EXTENSIONS.iter().find_map(|extension| path.strip_suffix(extension))?;
    Some(stem.strip_suffix(".d").unwrap_or(stem))
}

const FILE: FileMetadata = FileMetadata::new(true, false, false);
const FOLDER: FileMetadata = FileMetadata::new(false, true, false);
const LINK: FileMetadata = FileMetadata::new(false, false, true);

impl FileSystem for NodeFiles {
    fn new() -> NodeFiles {
        NodeFiles::default()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        let text = text::read_data(&self.on_disk(path)?).map_err(|_| io::ErrorKind::NotFound)?;
        // A broken manifest would otherwise fail every import beneath it.
        let is_broken =
            path.ends_with("package.json") && serde_json::from_str::<IgnoredAny>(&text).is_err();
        Ok(if is_broken { "{}".to_owned() } else { text })
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let is_folder = match self.place(path) {
            Some(Place::Container | Place::Link(_)) => true,
            Some(Place::Plain(_)) if self.source(path).is_some() => return Ok(FILE),
            Some(Place::Plain(path)) => {
                let is_output =
                    !paths::name(&path).contains('.') && self.split_output(&path).is_some();
                self.layout.has_folder(&path) || is_output
            }
            None => false,
        };
        if is_folder {
            return Ok(FOLDER);
        }
        let found = self.on_disk(path)?.metadata()?;
        match path.extension() {
            _ if found.is_dir() => Ok(FOLDER),
            Some(extension) if extension == "json" && found.is_file() => Ok(FILE),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        match self.place(path) {
            Some(Place::Link(_)) => Ok(LINK),
            _ => self.metadata(path),
        }
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        Ok(self.on_disk(path)?)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.on_disk(path)
    }
}
