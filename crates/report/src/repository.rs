//! Paths for code hosts, which match them against the repository wherever slotlint was run.

use std::env;
use std::path::{Path, PathBuf};

use slotlint_analysis::Location;
use slotlint_project::Report;

/// Where GitHub and GitLab runners put the checkout, which may have come without its `.git`.
const CHECKOUT_VARIABLES: [&str; 2] = ["GITHUB_WORKSPACE", "CI_PROJECT_DIR"];

pub struct Repository<'a> {
    report: &'a Report,
    /// The checkouts that hold the working directory, best first.
    roots: Vec<PathBuf>,
}

impl Repository<'_> {
    pub fn new(report: &Report) -> Repository<'_> {
        let here = Path::new(".").canonicalize().ok();
        let git = here.as_deref().and_then(git_root).map(Path::to_path_buf);
        let named = CHECKOUT_VARIABLES.into_iter().filter_map(env::var_os);
        let named = named.filter_map(|folder| Path::new(&folder).canonicalize().ok());
        Repository { report, roots: git.into_iter().chain(named).collect() }
    }

    /// Relative to the repository, with `/`. Outside any, relative to the working directory.
    pub fn path(&self, at: Location) -> String {
        let file = self.report.file(at.file).absolute_path();
        let known = self.roots.iter().find_map(|root| file.strip_prefix(root).ok());
        match known.or_else(|| file.strip_prefix(git_root(&file)?).ok()) {
            Some(inside) => {
                inside.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
            }
            None => self.report.path(at).to_owned(),
        }
    }

    /// Such as `app/cart.py:9`.
    pub fn line(&self, at: Location) -> String {
        format!("{}:{}", self.path(at), self.report.start(at).line)
    }
}

fn git_root(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}
