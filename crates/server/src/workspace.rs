//! What the editor has open, the projects that hold it, and their latest results.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::mem;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use lsp_types::{Position, Range, Uri};
use slotlint_analysis::{FileId, Language, Location, Span};
use slotlint_project::{Options, ProblemKind, Project, Report, find_root, shapes_project};
use slotlint_report::describe_problem;

use crate::uri;

/// Paths here have their links resolved, as those in a report do.
#[derive(Default)]
pub struct Workspace {
    /// Each of the editor's folders, and its path as the editor spells it.
    folders: BTreeMap<PathBuf, PathBuf>,
    documents: BTreeMap<PathBuf, Document>,
    /// By root. A project is opened with its first document, and outlives its last.
    projects: BTreeMap<PathBuf, Checked>,
    has_changes: bool,
}

pub struct Document {
    pub uri: Uri,
    pub version: i32,
    text: String,
    /// Its project has not been given this text yet.
    is_edited: bool,
}

struct Checked {
    /// An error is a fault in the settings.
    project: Result<Project, String>,
    /// `None` once the project has changed.
    report: Option<Report>,
    /// A report that lists keys too. It is several times slower to make, so it waits for a hover.
    inventory: OnceCell<Report>,
    settings_stamp: SettingsStamp,
}

type SettingsStamp = [Option<(SystemTime, u64)>; 2];

fn settings_stamp(root: &Path) -> SettingsStamp {
    ["slotlint.toml", "pyproject.toml"].map(|name| {
        let metadata = root.join(name).metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len()))
    })
}

fn resolved(uri: &Uri) -> Option<PathBuf> {
    uri::to_path(uri).map(|path| uri::resolve(&path))
}

fn is_source(path: &Path) -> bool {
    path.extension().and_then(|it| Language::from_extension(it.to_str()?)).is_some()
}

impl Workspace {
    pub fn add_folder(&mut self, uri: &Uri) {
        self.folders.extend(uri::to_path(uri).map(|path| (uri::resolve(&path), path)));
    }

    pub fn remove_folder(&mut self, uri: &Uri) {
        resolved(uri).and_then(|path| self.folders.remove(&path));
    }

    pub fn edit(&mut self, uri: Uri, version: i32, text: String) {
        if let Some(path) = resolved(&uri).filter(|path| is_source(path)) {
            self.documents.insert(path, Document { uri, version, text, is_edited: true });
            self.has_changes = true;
        }
    }

    pub fn close(&mut self, uri: &Uri) {
        if resolved(uri).and_then(|path| self.documents.remove(&path)).is_some() {
            self.changed_on_disk(uri);
        }
    }

    pub fn changed_on_disk(&mut self, uri: &Uri) {
        let Some(path) = resolved(uri) else { return };
        if shapes_project(&path) || self.is_folder(&path) {
            self.reopen();
        } else if is_source(&path) {
            self.has_changes = true;
            if !self.documents.contains_key(&path) {
                self.update(&path, |project| project.reload(&path));
            }
        }
    }

    /// Whether a folder is there now, or one with sources was.
    fn is_folder(&self, path: &Path) -> bool {
        let mut files = self.reports().flat_map(|report| &report.files);
        path.is_dir()
            || path.extension().is_none() && files.any(|it| it.absolute_path().starts_with(path))
    }

    /// Not every editor watches files, and a change of settings should show without one.
    pub fn poll_settings(&mut self) {
        if self.projects.iter().any(|(root, it)| it.settings_stamp != settings_stamp(root)) {
            self.reopen();
        }
    }

    /// Has the next check find each project's root, settings and files again.
    pub fn reopen(&mut self) {
        self.discard_projects();
        self.has_changes = true;
    }

    pub fn discard_projects(&mut self) {
        self.projects.clear();
        self.documents.values_mut().for_each(|document| document.is_edited = true);
    }

    pub fn has_changes(&self) -> bool {
        self.has_changes
    }

    pub fn check(&mut self) {
        self.has_changes = false;
        let mut edits = Vec::new();
        for (path, document) in &mut self.documents {
            if mem::take(&mut document.is_edited) {
                edits.push((path.clone(), document.text.clone()));
            }
        }
        for (path, _) in &edits {
            self.open_project_of(path);
        }
        for (path, text) in edits {
            self.update(&path, |project| project.set_text(&path, text.clone()));
        }
        let options = Options::default();
        for checked in self.projects.values_mut().filter(|checked| checked.report.is_none()) {
            checked.report = checked.project.as_ref().ok().map(|project| project.check(&options));
        }
    }

    fn open_project_of(&mut self, path: &Path) {
        let folder = innermost(&self.folders, path).map_or(path, |(folder, _)| folder);
        self.projects.entry(find_root(path, folder)).or_insert_with_key(|root| Checked {
            settings_stamp: settings_stamp(root),
            project: Project::open(root).map_err(|error| error.to_string()),
            report: None,
            inventory: OnceCell::new(),
        });
    }

    fn update(&mut self, path: &Path, change: impl Fn(&mut Project)) {
        for (_, checked) in self.projects.iter_mut().filter(|(root, _)| path.starts_with(root)) {
            checked.report = None;
            checked.inventory.take();
            checked.project.iter_mut().for_each(&change);
        }
    }

    /// Faults in settings, and in slotlint itself.
    pub fn troubles(&self) -> Vec<String> {
        let settings = self.projects.values().filter_map(|it| it.project.as_ref().err().cloned());
        let panics = self.reports().flat_map(|it| it.summary.problems_of(ProblemKind::Panicked));
        settings.chain(panics.map(describe_problem)).collect()
    }

    pub fn documents(&self) -> impl Iterator<Item = &Document> {
        self.documents.values()
    }

    /// A project that lies inside another comes after it.
    pub fn reports(&self) -> impl Iterator<Item = &Report> {
        self.projects.values().filter_map(|checked| checked.report.as_ref())
    }

    /// Finds a stretch of the editor's text in its project's report.
    pub fn locate(&self, uri: &Uri, range: Range) -> Option<(&Report, Location)> {
        let path = resolved(uri)?;
        let report = innermost(&self.projects, &path)?.1.report.as_ref()?;
        Some((report, location(report, &path, range)?))
    }

    /// Finds a cursor in a report that lists its project's keys.
    pub fn locate_in_inventory(&self, uri: &Uri, cursor: Position) -> Option<(&Report, Location)> {
        let path = resolved(uri)?;
        let (_, checked) = innermost(&self.projects, &path)?;
        let project = checked.project.as_ref().ok()?;
        let options = Options { inventory: true, ..Options::default() };
        let report = checked.inventory.get_or_init(|| project.check(&options));
        Some((report, location(report, &path, Range::new(cursor, cursor))?))
    }

    /// Spelled as the editor spells it, or the editor would take it for another file.
    pub fn uri(&self, path: &Path) -> Uri {
        if let Some(document) = self.documents.get(path) {
            return document.uri.clone();
        }
        let spelled = innermost(&self.folders, path)
            .and_then(|(folder, spelled)| Some(spelled.join(path.strip_prefix(folder).ok()?)));
        uri::from_path(spelled.as_deref().unwrap_or(path))
    }
}

fn location(report: &Report, path: &Path, range: Range) -> Option<Location> {
    let index = report.files.iter().position(|file| file.absolute_path() == path)?;
    let offset =
        |at: Position| report.files[index].offset(at.line as usize + 1, at.character as usize + 1);
    let span = Span { start: offset(range.start), end: offset(range.end) };
    Some(Location { file: FileId(index as u32), span })
}

fn innermost<'a, T>(
    folders: &'a BTreeMap<PathBuf, T>,
    path: &Path,
) -> Option<(&'a PathBuf, &'a T)> {
    folders.iter().rfind(|(folder, _)| path.starts_with(folder))
}
