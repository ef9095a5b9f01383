//! The versions of Python and npm packages, from lock files and manifests.

use std::collections::HashMap;

use serde::Deserialize;
use slotlint_analysis::Language;

use super::Memo;
use super::layout::Layout;
use super::node_packages::declared_range;
use super::ranges::{self, Version};
use crate::paths;

/// What one file says of one package.
#[derive(Clone)]
enum Listing {
    /// Empty where the package is not listed.
    Locked(Vec<Version>),
    /// The ceiling of each requirement, where it has one.
    Required(Vec<Option<Version>>),
}

type Reader = fn(text: &str, package: &str) -> Listing;

fn reader(path: &str) -> Option<(Language, Reader)> {
    let name = paths::name(path);
    Some(match name {
        "package.json" => (Language::JavaScript, package_json),
        "package-lock.json" | "npm-shrinkwrap.json" => (Language::JavaScript, npm_lock),
        "yarn.lock" => (Language::JavaScript, yarn_lock),
        "pnpm-lock.yaml" => (Language::JavaScript, pnpm_lock),
        "uv.lock" | "poetry.lock" | "pdm.lock" => (Language::Python, toml_lock),
        "Pipfile.lock" => (Language::Python, pipfile_lock),
        "pyproject.toml" | "Pipfile" => (Language::Python, toml_manifest),
        _ if name.ends_with(".txt")
            && (name.contains("requirements") || in_requirements_folder(path)) =>
        {
            (Language::Python, requirements)
        }
        _ => return None,
    })
}

pub fn is_manifest(path: &str) -> bool {
    paths::name(path) == "go.mod" || reader(path).is_some()
}

fn in_requirements_folder(path: &str) -> bool {
    paths::name(paths::parent(path)) == "requirements"
}

#[derive(Default)]
pub struct Versions {
    by_folder: Memo<(Language, String, String), Option<Version>>,
    by_manifest: Memo<(usize, String), Listing>,
}

impl Versions {
    /// The nearest manifest that lists the package sets a ceiling. The nearest lock file, which in
    /// a workspace is further up and may hold several versions, gives the highest under it.
    pub fn find(
        &self,
        layout: &Layout,
        language: Language,
        folder: &str,
        package: &str,
    ) -> Option<Version> {
        self.by_folder.get((language, folder.to_owned(), package.to_owned()), || {
            let mut required = Vec::new();
            let mut locked = Vec::new();
            for folder in paths::ancestors(folder) {
                let is_settled = !required.is_empty();
                for listing in self.listings(layout, language, folder, package) {
                    match listing {
                        Listing::Locked(versions) => locked.extend(versions),
                        Listing::Required(ceilings) if !is_settled => required.extend(ceilings),
                        Listing::Required(_) => {}
                    }
                }
                if !locked.is_empty() {
                    break;
                }
            }
            let ceiling = required.into_iter().flatten().min();
            locked
                .into_iter()
                .filter(|it| ceiling.is_none_or(|ceiling| *it <= ceiling))
                .max()
                .or(ceiling)
        })
    }

    fn listings(
        &self,
        layout: &Layout,
        language: Language,
        folder: &str,
        package: &str,
    ) -> Vec<Listing> {
        let listing = |(index, path): (usize, &String)| {
            let own = paths::parent(path);
            let governs =
                own == folder || (in_requirements_folder(path) && paths::parent(own) == folder);
            let (_, read) = governs.then(|| reader(path))?.filter(|(of, _)| *of == language)?;
            Some(
                self.by_manifest
                    .get((index, package.to_owned()), || read(&layout.read(path), package)),
            )
        };
        layout.manifests.iter().enumerate().filter_map(listing).collect()
    }
}

fn locked<'a>(versions: impl IntoIterator<Item = &'a str>) -> Listing {
    let exact = |version: &str| ranges::exact(version.trim_matches([' ', '"', '=', ':']));
    Listing::Locked(versions.into_iter().filter_map(exact).collect())
}

fn package_json(text: &str, package: &str) -> Listing {
    let manifest = serde_json::from_str(text).unwrap_or_default();
    Listing::Required(Vec::from_iter(declared_range(&manifest, package).map(ranges::npm_ceiling)))
}

/// The parts of npm's and Pipenv's lock files that hold versions.
#[derive(Default, Deserialize)]
#[serde(default)]
struct JsonLock {
    packages: HashMap<String, Pin>,
    #[serde(alias = "default")]
    dependencies: HashMap<String, Pin>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Pin {
    version: String,
}

fn npm_lock(text: &str, package: &str) -> Listing {
    let lock: JsonLock = serde_json::from_str(text).unwrap_or_default();
    // A copy nested in another dependency is not the one that the project imports.
    let is_direct =
        |place: &str| place.split_once("node_modules/").is_some_and(|(_, name)| name == package);
    let pins = lock.packages.iter().filter(|(place, _)| is_direct(place)).map(|(_, pin)| pin);
    locked(pins.chain(lock.dependencies.get(package)).map(|pin| pin.version.as_str()))
}

fn pipfile_lock(text: &str, package: &str) -> Listing {
    let lock: JsonLock = serde_json::from_str(text).unwrap_or_default();
    let pins = lock.dependencies.iter().filter(|(name, _)| is_same_distribution(name, package));
    locked(pins.map(|(_, pin)| pin.version.as_str()))
}

/// The versions that stand on the line after each heading.
fn after_headings(text: &str, is_heading: impl Fn(&str) -> bool) -> Listing {
    let pairs = text.lines().zip(text.lines().skip(1)).filter(|(line, _)| is_heading(line));
    locked(pairs.filter_map(|(_, next)| next.trim().strip_prefix("version")))
}

fn yarn_lock(text: &str, package: &str) -> Listing {
    after_headings(text, |line| {
        line.trim_start_matches('"').strip_prefix(package).is_some_and(|rest| rest.starts_with('@'))
    })
}

fn toml_lock(text: &str, package: &str) -> Listing {
    after_headings(text, |line| {
        line.strip_prefix("name = ")
            .is_some_and(|name| is_same_distribution(name.trim_matches('"'), package))
    })
}

/// Its keys are `/name/1.2.3`, `/name@1.2.3` or `name@1.2.3`, by its age.
fn pnpm_lock(text: &str, package: &str) -> Listing {
    locked(text.lines().filter_map(|line| {
        let key = line.strip_prefix("  ")?.trim_start_matches(['\'', '/']);
        key.strip_prefix(package)?.strip_prefix(['@', '/'])
    }))
}

fn requirements(text: &str, package: &str) -> Listing {
    Listing::Required(text.lines().filter_map(|line| requirement(line, package)).collect())
}

fn toml_manifest(text: &str, package: &str) -> Listing {
    let manifest = toml::Value::Table(toml::from_str(text).unwrap_or_default());
    let at = |way: &str| way.split('.').try_fold(&manifest, |value, key| value.get(key));
    let table = |way| at(way).and_then(toml::Value::as_table).into_iter().flatten();
    let groups = table("project.optional-dependencies").chain(table("dependency-groups"));
    let lists = at("project.dependencies").into_iter().chain(groups.map(|(_, list)| list));
    let lines = lists.filter_map(toml::Value::as_array).flatten().filter_map(toml::Value::as_str);
    let keyed = table("tool.poetry.dependencies")
        .chain(table("packages"))
        .filter(|(name, _)| is_same_distribution(name, package))
        .map(|(_, value)| {
            value.get("version").unwrap_or(value).as_str().and_then(ranges::python_ceiling)
        });
    Listing::Required(lines.filter_map(|line| requirement(line, package)).chain(keyed).collect())
}

/// The ceiling in a line such as `redis[hiredis]>=4,<6 ; python_version > "3.9"`, if it is the package's.
fn requirement(line: &str, package: &str) -> Option<Option<Version>> {
    let line = line.split([';', '#', '@', '\\']).next()?.trim();
    let is_in_name =
        |character: char| character.is_ascii_alphanumeric() || "-_.".contains(character);
    let (name, rest) = line.split_at(line.find(|it| !is_in_name(it)).unwrap_or(line.len()));
    let range = rest.split_once(']').map_or(rest, |(_, range)| range);
    is_same_distribution(name, package).then(|| ranges::python_ceiling(range))
}

fn is_same_distribution(a: &str, b: &str) -> bool {
    let fold =
        |byte: u8| if matches!(byte, b'_' | b'.') { b'-' } else { byte.to_ascii_lowercase() };
    a.bytes().map(fold).eq(b.bytes().map(fold))
}
