//! Finds the project that a path belongs to.

use std::path::{Path, PathBuf};

use crate::config::SETTINGS_FILE;
use crate::paths;

/// A folder that holds one of these is a project.
pub const MARKERS: [&str; 2] = [SETTINGS_FILE, ".git"];

/// The nearest folder at or above `path` with `slotlint.toml` or `.git`; else `workspace`, if it
/// holds the path; else the path's own folder. Links are resolved.
pub fn find_root(path: &Path, workspace: &Path) -> PathBuf {
    let path = paths::resolve(path);
    enclosing_root(&path, &paths::resolve(workspace)).unwrap_or_else(|| folder_of(&path)).to_owned()
}

/// Both paths are already resolved.
pub fn enclosing_root<'a>(path: &'a Path, workspace: &Path) -> Option<&'a Path> {
    let is_marked = |folder: &&Path| MARKERS.iter().any(|marker| folder.join(marker).exists());
    let folders = folder_of(path).ancestors();
    folders.clone().find(is_marked).or_else(|| folders.clone().find(|&folder| folder == workspace))
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|_| !path.is_dir()).unwrap_or(path)
}
