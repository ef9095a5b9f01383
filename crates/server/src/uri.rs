//! Converts between `file:` URIs and paths.

use std::path::{Path, PathBuf};

use lsp_types::Uri;
use percent_encoding::percent_decode_str;
use slotlint_report::text::uri_path;

/// `None` for anything but a file, such as a buffer that was never named.
pub fn to_path(uri: &Uri) -> Option<PathBuf> {
    if !uri.scheme()?.eq_lowercase("file") {
        return None;
    }
    let path = percent_decode_str(uri.path().as_str()).decode_utf8().ok()?;
    let host = uri.authority().map_or("", |authority| authority.as_str());
    Some(match host {
        "" | "localhost" if cfg!(windows) => path.trim_start_matches('/').into(),
        "" | "localhost" => path.as_ref().into(),
        _ => format!("//{host}{path}").into(),
    })
}

pub fn from_path(path: &Path) -> Uri {
    let mut path = path.to_string_lossy().into_owned();
    if cfg!(windows) {
        path = path.replace(r"\\?\UNC\", r"\\").replace(r"\\?\", "").replace('\\', "/");
    }
    let uri = match path.strip_prefix("//") {
        Some(share) => format!("file://{}", uri_path(share)),
        None => format!("file:///{}", uri_path(path.trim_start_matches('/'))),
    };
    uri.parse().expect("every reserved character is escaped")
}

/// Follows symbolic links as projects do, even to a file that is not saved yet.
pub fn resolve(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => resolve(parent).join(name),
        _ => path.to_path_buf(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_awkward_path_survives_the_round_trip() {
        let path = std::env::temp_dir().join("a b").join("[id] #é%41.ts");
        assert_eq!(to_path(&from_path(&path)), Some(path));
    }
}
