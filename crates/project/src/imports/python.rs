//! Python imports. `sys.path` is not known, so folders are tried from the likeliest down.

use std::collections::{BTreeSet, HashMap};
use std::sync::OnceLock;

use slotlint_analysis::{FileId, Language};

use super::layout::Layout;
use crate::paths;

/// Libraries after which projects often name a module of their own, which does not hide them.
const LIBRARIES: &str = "abc aioredis asyncio base64 celery collections contextlib dataclasses \
    datetime django django_redis enum fastapi flask functools glide hashlib importlib itertools \
    json logging os pathlib pydantic random re redis rediscluster secrets string sys time types \
    typing uuid valkey";

/// The folders that can be on `sys.path` anywhere in the project, by the top-level names in them.
#[derive(Default)]
pub struct Roots(OnceLock<HashMap<String, BTreeSet<String>>>);

impl Roots {
    pub fn resolve(&self, layout: &Layout, from: FileId, specifier: &str) -> Option<FileId> {
        let folder = layout.folder_of(from);
        let dotted = specifier.trim_start_matches('.');
        let way = dotted.replace('.', "/");
        if let Some(up) = (specifier.len() - dotted.len()).checked_sub(1) {
            return module(layout, &paths::join(paths::ancestors(folder).nth(up)?, &way));
        }
        let top = paths::segments(&way).next()?;
        if LIBRARIES.split(' ').any(|library| library == top) {
            let sibling = layout.file(&paths::join(folder, &format!("{way}.py")));
            let is_script = !in_package(layout, folder) && top == way;
            return sibling.filter(|&file| is_script && !imports_own_name(layout, file, top));
        }

        let (packages, plain): (Vec<&str>, Vec<&str>) =
            paths::ancestors(folder).partition(|folder| is_package(layout, folder));
        let under = |root: &str| {
            let file = module(layout, &paths::join(root, &way))?;
            let is_wrapper = layout.sources.file(file).path
                == paths::join(root, &format!("{top}.py"))
                && imports_own_name(layout, file, top);
            (!is_wrapper).then_some(file)
        };
        for root in plain.iter().flat_map(|root| [root.to_string(), paths::join(root, "src")]) {
            let found = under(&root);
            // As in Python, the first regular package of that name is the only one searched.
            if found.is_some() || is_package(layout, &paths::join(&root, top)) {
                return found;
            }
        }
        if top == layout.root_name()
            && let Some(file) = module(layout, paths::below(top, &way)?)
        {
            return Some(file);
        }
        // An application's top folder often has a stray `__init__.py`. Deeper down, a module that
        // is named after the library it adapts is likelier than a script.
        let is_top = |folder: &&str| {
            let above = paths::parent(folder);
            above.is_empty() || !is_package(layout, above)
        };
        packages.into_iter().filter(is_top).find_map(under).or_else(|| {
            let roots = self.0.get_or_init(|| index(layout)).get(top)?;
            let found = roots
                .iter()
                .filter_map(|root| Some((paths::closeness(root, folder), under(root)?)));
            only_nearest(found.collect())
        })
    }
}

/// Between two services that both have such a module, a guess could bring a false error.
fn only_nearest(mut found: Vec<(usize, FileId)>) -> Option<FileId> {
    found.sort();
    let (closeness, file) = found.pop()?;
    found.last().is_none_or(|other| other.0 < closeness).then_some(file)
}

fn module(layout: &Layout, path: &str) -> Option<FileId> {
    layout.file(&paths::join(path, "__init__.py")).or_else(|| layout.file(&format!("{path}.py")))
}

fn is_package(layout: &Layout, folder: &str) -> bool {
    layout.file(&paths::join(folder, "__init__.py")).is_some()
}

fn in_package(layout: &Layout, folder: &str) -> bool {
    paths::ancestors(folder).any(|folder| is_package(layout, folder))
}

/// A `celery.py` that imports `celery` cannot itself be what that name leads to.
fn imports_own_name(layout: &Layout, file: FileId, name: &str) -> bool {
    let text = &layout.sources.file(file).text;
    text.split(['\n', '\r']).any(|line| {
        let line = line.trim_start();
        let imported = line.strip_prefix("import ").or_else(|| line.strip_prefix("from "));
        let rest = imported.and_then(|imported| imported.trim_start().strip_prefix(name));
        rest.is_some_and(|rest| {
            // A docstring may show how to import the module's own function.
            let is_example = rest
                .strip_prefix(" import ")
                .is_some_and(|own| text.contains(&format!("\ndef {}(", own.trim())));
            !is_example && !rest.starts_with(|next: char| next.is_alphanumeric() || next == '_')
        })
    })
}

/// A root is a distribution's folder, a `src`, or the folder above an outermost package.
fn index(layout: &Layout) -> HashMap<String, BTreeSet<String>> {
    let mut index = HashMap::<String, BTreeSet<String>>::new();
    let mut last_folder = None;
    let mut roots: Vec<&str> = Vec::new();
    for file in layout.sources.files.iter().filter(|file| file.language == Language::Python) {
        let folder = paths::parent(&file.path);
        if last_folder.replace(folder) != Some(folder) {
            let is_declared = |root: &&str| {
                paths::name(root) == "src"
                    || layout.has_manifest(root, "pyproject.toml")
                    || layout.file(&paths::join(root, "setup.py")).is_some()
            };
            let packages =
                paths::ancestors(folder).filter(|it| !is_declared(it) && is_package(layout, it));
            let above_package = packages.filter(|it| !it.is_empty()).last().map(paths::parent);
            roots = paths::ancestors(folder).filter(is_declared).chain(above_package).collect();
        }
        for root in &roots {
            let top = paths::below(root, &file.path).and_then(|rest| paths::segments(rest).next());
            let top = top.unwrap_or_default().trim_end_matches(".py");
            index.entry(top.to_owned()).or_default().insert(root.to_string());
        }
    }
    index
}
