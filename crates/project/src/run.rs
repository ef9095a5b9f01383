//! One run over the paths on a command line, which may lie in several projects.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::baseline::Baseline;
use crate::draft::Draft;
use crate::judged::Judged;
use crate::root::{enclosing_root, folder_of};
use crate::scope::Scope;
use crate::text::{self, Unusable};
use crate::threads::on_workers;
use crate::walk::{Note, language_of};
use crate::{Error, Options, Project, Report, paths};

#[derive(Debug, Default)]
pub struct Request {
    /// With none, and no `unsaved` file, the working directory.
    pub paths: Vec<PathBuf>,
    /// A file to report on, and the bytes that stand in for it.
    pub unsaved: Option<(PathBuf, Vec<u8>)>,
    pub baseline: BaselineUse,
    pub options: Options,
}

#[derive(Debug, Default)]
pub enum BaselineUse {
    /// The one that each project's settings name.
    #[default]
    Configured,
    Read(PathBuf),
    /// Records the findings there, which then count as known.
    Write(PathBuf),
}

pub fn check(request: Request) -> Result<Report, Error> {
    let mut draft = Draft::new(&request.options);
    let working_directory = paths::resolve(Path::new("."));
    let mut unsaved = request.unsaved.map(|(path, bytes)| (paths::resolve(&path), bytes));
    let mut targets: Vec<PathBuf> = unsaved.iter().map(|(path, _)| path.clone()).collect();
    for path in &request.paths {
        targets.push(locate(path, &working_directory)?);
    }
    if targets.is_empty() {
        targets.push(working_directory.clone());
    }

    let baseline = match &request.baseline {
        BaselineUse::Configured => None,
        BaselineUse::Read(path) | BaselineUse::Write(path) => {
            let path = paths::resolve(path);
            let root = enclosing_root(&path, &working_directory);
            Some(match request.baseline {
                BaselineUse::Write(_) => Baseline::read_for_update(&path, root)?,
                _ => Baseline::read(&path, root)?,
            })
        }
    };

    // In path order, a project comes before those nested in it, and may add them to the plan.
    let mut plan = plan(&targets, &working_directory);
    let mut projects = Vec::new();
    while let Some((root, Part { extent, requested })) = plan.pop_first() {
        let mut project = Project::read(&root, extent)?;
        if baseline.is_none() {
            project.load_baseline()?;
        }
        let is_own = |path: &Path| enclosing_root(path, &root) == Some(&root);
        if let Some((path, bytes)) = unsaved.take_if(|(path, _)| is_own(path)) {
            project.put(&path, text::decode_source(bytes));
        }
        note_other_languages(&mut project, &requested);
        for nested in project.nested_projects().filter(|nested| requested.covers(nested)) {
            plan.entry(paths::absolute(&root, nested)).or_default().requested.add(String::new());
        }
        projects.push((project, requested));
    }

    let has_several = projects.len() > 1;
    let judge = |(project, _): &mut (Project, Scope)| {
        let judged = Judged::of(project, &request.options);
        // For a lone project, freeing would just delay the report.
        if has_several {
            project.forget_syntax();
        }
        judged
    };
    let judged: Vec<_> =
        on_workers(|| projects.par_iter_mut().with_max_len(1).map(judge).collect());
    for ((project, requested), judged) in projects.iter().zip(judged) {
        draft.add(project, requested, judged);
    }

    if let Some(mut baseline) = baseline {
        if matches!(request.baseline, BaselineUse::Write(_)) {
            baseline.update(&draft)?;
        }
        draft.subtract(&baseline);
    }
    Ok(draft.finish())
}

/// Resolves links, but leaves a link to a file outside its project for the walk to refuse.
fn locate(path: &Path, working_directory: &Path) -> Result<PathBuf, Error> {
    let entry = path.symlink_metadata();
    let entry = entry.map_err(|cause| Error::BadPath { path: path.to_owned(), cause })?;
    let target = paths::resolve(path);
    let Some(name) = path.file_name().filter(|_| entry.is_symlink() && !target.is_dir()) else {
        return Ok(target);
    };
    let link = paths::resolve(folder_of(&working_directory.join(path))).join(name);
    let leaves =
        enclosing_root(&link, working_directory).is_some_and(|root| !target.starts_with(root));
    Ok(if leaves { link } else { target })
}

/// One project's share of a run.
struct Part {
    extent: Scope,
    requested: Scope,
}

impl Default for Part {
    fn default() -> Part {
        Part { extent: Scope::everything(), requested: Scope::default() }
    }
}

fn plan(targets: &[PathBuf], working_directory: &Path) -> BTreeMap<PathBuf, Part> {
    let mut plan = BTreeMap::<PathBuf, Part>::new();
    let mut loose = Vec::new();
    for target in targets {
        match enclosing_root(target, working_directory) {
            Some(root) => {
                plan.entry(root.to_owned())
                    .or_default()
                    .requested
                    .add(paths::relative(root, target));
            }
            None => loose.push(target),
        }
    }
    // Paths in no project make one together, which holds nothing else.
    let holds_all = |folder: &&Path| loose.iter().all(|target| target.starts_with(folder));
    let common = loose.first().and_then(|first| folder_of(first).ancestors().find(holds_all));
    for target in &loose {
        let root = common.unwrap_or_else(|| folder_of(target));
        let nothing = || Part { extent: Scope::default(), requested: Scope::default() };
        let part = plan.entry(root.to_owned()).or_insert_with(nothing);
        part.extent.add(paths::relative(root, target));
        part.requested.add(paths::relative(root, target));
    }
    plan
}

/// A file that was asked for by name must not pass for checked.
fn note_other_languages(project: &mut Project, requested: &Scope) {
    for path in requested.paths() {
        if language_of(path).is_none() && !paths::absolute(&project.root, path).is_dir() {
            project.tree.notes.insert(path.to_owned(), Note::Unusable(Unusable::OtherLanguage));
        }
    }
}
