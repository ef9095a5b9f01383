//! Paths as slotlint writes them: relative, with `/`, and `""` for the top folder.

use std::path::{Component, Path, PathBuf};

/// The way from `base` to `path`, both absolute.
pub fn relative(base: &Path, path: &Path) -> String {
    let shared = base.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return path.to_string_lossy().replace('\\', "/");
    }
    let up = base.components().skip(shared).map(|_| Component::ParentDir);
    let parts = up.chain(path.components().skip(shared));
    parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}

pub fn inside(root: &Path, path: &Path) -> Option<String> {
    path.starts_with(root).then(|| relative(root, path))
}

pub fn absolute(root: &Path, path: &str) -> PathBuf {
    let mut absolute = root.to_path_buf();
    absolute.extend(segments(path));
    absolute
}

/// Makes a path absolute and resolves its links, as far as it exists.
pub fn resolve(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_path_buf());
    let resolved = path.ancestors().find_map(|existing| {
        let mut resolved = dunce::canonicalize(existing).ok()?;
        resolved.extend(path.strip_prefix(existing).ok()?);
        Some(resolved)
    });
    resolved.unwrap_or(path)
}

/// As a message names a path.
pub fn shown(path: &Path) -> String {
    let shown = relative(&resolve(Path::new(".")), path);
    if shown.is_empty() { ".".to_owned() } else { shown }
}

pub fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|segment| !segment.is_empty())
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

pub fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// `path` itself, then each folder above it.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| parent(path)))
}

pub fn join(folder: &str, rest: &str) -> String {
    let separator = if folder.is_empty() || rest.is_empty() { "" } else { "/" };
    [folder, separator, rest].concat()
}

/// Follows `.` and `..`. `None` where that leaves the project.
pub fn follow(folder: &str, way: &str) -> Option<String> {
    let mut parts: Vec<&str> = segments(folder).collect();
    for segment in segments(way) {
        match segment {
            "." => {}
            ".." => _ = parts.pop()?,
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

/// What is left of `path` after `folder`, if it is that folder or lies under it.
pub fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// How many folders two paths share.
pub fn closeness(a: &str, b: &str) -> usize {
    segments(a).zip(segments(b)).take_while(|(a, b)| a == b).count()
}
