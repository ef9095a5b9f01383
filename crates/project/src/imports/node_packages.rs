//! The `package.json` files of a project.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use super::layout::Layout;
use super::ranges;
use crate::paths;

const DEPENDENCY_TABLES: [&str; 4] =
    ["dependencies", "optionalDependencies", "devDependencies", "peerDependencies"];

pub fn declared_range<'a>(manifest: &'a Value, package: &str) -> Option<&'a str> {
    DEPENDENCY_TABLES.iter().find_map(|table| manifest[table][package].as_str())
}

/// Splits `@scope/name/rest` or `name/rest`.
pub fn split_specifier(specifier: &str) -> (&str, &str) {
    let slash = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    slash.map_or((specifier, ""), |(at, _)| (&specifier[..at], &specifier[at + 1..]))
}

#[derive(Default)]
pub struct Packages {
    by_folder: BTreeMap<String, Value>,
    folders_by_name: HashMap<String, Vec<String>>,
}

impl Packages {
    pub fn read(layout: &Layout) -> Packages {
        let mut packages = Packages::default();
        for path in layout.manifests_named("package.json") {
            let folder = paths::parent(path);
            let manifest: Value = serde_json::from_str(&layout.read(path)).unwrap_or_default();
            let tables = DEPENDENCY_TABLES.iter().filter_map(|table| manifest[table].as_object());
            let linked = tables.flatten().filter_map(|(name, range)| {
                let (protocol, way) = range.as_str()?.split_once(':')?;
                let is_link =
                    matches!(protocol, "file" | "link" | "portal") && !way.ends_with(".tgz");
                Some((name.as_str(), paths::follow(folder, way).filter(|_| is_link)?))
            });
            let own = manifest["name"].as_str().map(|name| (name, folder.to_owned()));
            for (name, folder) in own.into_iter().chain(linked) {
                packages.folders_by_name.entry(name.to_owned()).or_default().push(folder);
            }
            packages.by_folder.insert(folder.to_owned(), manifest);
        }
        packages
    }

    /// The folder of the project's package of that name that lies under `scope`.
    pub fn under(&self, scope: &str, name: &str) -> Option<&str> {
        let folders = self.folders_by_name.get(name)?.iter();
        let within = folders.filter(|folder| paths::below(scope, folder).is_some());
        within.min_by_key(|folder| folder.len()).map(String::as_str)
    }

    pub fn nearest(&self, from: &str, name: &str) -> Option<&str> {
        paths::ancestors(from).find_map(|scope| self.under(scope, name))
    }

    /// Whether the importer's manifest asks a registry for this name, so that a folder or package
    /// of the project that happens to share it is not meant.
    pub fn is_third_party(&self, from: &str, name: &str) -> bool {
        let declaration = paths::ancestors(from)
            .find_map(|folder| Some((folder, declared_range(self.by_folder.get(folder)?, name)?)));
        let Some((declarer, range)) = declaration else { return false };
        let Some(local) = self.nearest(from, name) else { return !range.starts_with("workspace:") };
        let version =
            self.by_folder.get(local).and_then(|it| ranges::exact(it["version"].as_str()?));
        let is_other_major = |wanted: ranges::Version| version.is_some_and(|it| it[0] != wanted[0]);
        local == declarer || ranges::npm_ceiling(range).is_some_and(is_other_major)
    }
}
