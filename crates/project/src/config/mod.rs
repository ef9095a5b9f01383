//! A project's settings, from `slotlint.toml` or `[tool.slotlint]` in `pyproject.toml`.

mod schema;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::de::DeserializeOwned;
use slotlint_analysis::Settings;
use slotlint_rules::{Rule, Severity};
use toml::Spanned;

use self::schema::{Level, PyProject, RuleName, Schema};
use crate::lines::LineIndex;
use crate::{Error, LeftOut, Options, suggest, text};

pub const SETTINGS_FILE: &str = "slotlint.toml";

#[derive(Debug, Default)]
pub struct Config {
    pub exclude: Patterns,
    pub include: Vec<LeftOut>,
    pub standalone_paths: Patterns,
    pub baseline: Option<PathBuf>,
    pub settings: Settings,
    levels: BTreeMap<RuleName, Level>,
    overrides: Vec<(Patterns, BTreeMap<RuleName, Level>)>,
}

impl Config {
    pub fn load(root: &Path) -> Result<Config, Error> {
        let own = root.join(SETTINGS_FILE);
        if own.exists() {
            let document = Document { text: text::read_data(&own)?, path: own };
            if !document.parse::<toml::Table>()?.is_empty() {
                return document.build(root, document.parse()?);
            }
        }
        // A `pyproject.toml` that does not concern slotlint is not ours to find fault with.
        let path = root.join("pyproject.toml");
        let Some(text) = text::read_data(&path).ok().filter(|text| text.contains("slotlint"))
        else {
            return Ok(Config::default());
        };
        let document = Document { text, path };
        document.build(root, document.parse::<PyProject>()?.tool.slotlint)
    }

    /// The severity that a finding takes in the file at `path`, or `None` where its rule is off.
    pub fn severity(
        &self,
        rule: Rule,
        found: Severity,
        path: &str,
        options: &Options,
    ) -> Option<Severity> {
        if !options.allows(rule) {
            return None;
        }
        let name = RuleName(rule);
        let for_path = self.overrides.iter().rev().find_map(|(paths, levels)| {
            levels.get(&name).filter(|_| paths.covers_file(path)).copied()
        });
        if let Some(level) = for_path {
            return level.severity();
        }
        let overall = match self.levels.get(&name) {
            Some(level) => level.severity(),
            None => rule.is_on_by_default().then_some(found),
        };
        overall.or(options.select.contains(&rule).then_some(found))
    }
}

/// Patterns in `.gitignore` syntax, over paths relative to the project.
#[derive(Debug, Default)]
pub struct Patterns(Option<Gitignore>);

impl Patterns {
    /// Judges this entry alone, for a walk that has already judged the folders above it.
    pub fn matches(&self, path: &str, is_folder: bool) -> bool {
        self.0.as_ref().is_some_and(|patterns| patterns.matched(path, is_folder).is_ignore())
    }

    pub fn covers_file(&self, path: &str) -> bool {
        let patterns = self.0.as_ref();
        patterns
            .is_some_and(|patterns| patterns.matched_path_or_any_parents(path, false).is_ignore())
    }
}

struct Document {
    path: PathBuf,
    text: String,
}

impl Document {
    fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        toml::from_str(&self.text).map_err(|error| {
            self.error(error.span().map_or(0, |span| span.start), with_suggestion(error.message()))
        })
    }

    fn build(&self, root: &Path, schema: Schema) -> Result<Config, Error> {
        let overrides = schema.overrides.into_iter();
        Ok(Config {
            exclude: self.patterns(&schema.exclude)?,
            include: schema.include.into_iter().map(|kind| kind.0).collect(),
            standalone_paths: self.patterns(&schema.standalone_paths)?,
            baseline: schema.baseline.map(|path| root.join(path)),
            settings: Settings {
                standalone_connections: schema.standalone_connections,
                assume_cluster_client: schema.assume_cluster_client,
                key_prefix: schema.key_prefix,
                client_names: schema.client_names,
                cluster_tests: schema.cluster_tests,
                wrappers: schema.wrappers,
                ..Settings::default()
            },
            levels: schema.rules,
            overrides: overrides
                .map(|entry| Ok((self.patterns(&entry.paths)?, entry.rules)))
                .collect::<Result<_, Error>>()?,
        })
    }

    fn patterns(&self, patterns: &[Spanned<String>]) -> Result<Patterns, Error> {
        let Some(first) = patterns.first() else { return Ok(Patterns::default()) };
        let mut builder = GitignoreBuilder::new(".");
        builder.allow_unclosed_class(false);
        for pattern in patterns {
            // People write `./app`, which git would never match.
            let line = match pattern.get_ref().as_str() {
                "." | "./" => "*".to_owned(),
                line => line.strip_prefix("./").map_or(line.to_owned(), |rest| format!("/{rest}")),
            };
            let added = builder.add_line(None, &line);
            added.map_err(|error| self.error(pattern.span().start, error.to_string()))?;
        }
        let built = builder.build();
        Ok(Patterns(Some(
            built.map_err(|error| self.error(first.span().start, error.to_string()))?,
        )))
    }

    fn error(&self, offset: usize, message: String) -> Error {
        let at = LineIndex::new(&self.text).position(&self.text, offset);
        Error::Invalid { path: self.path.clone(), line: at.line, column: at.column, message }
    }
}

/// Serde quotes the unknown name and then every known one, each between backticks.
fn with_suggestion(message: &str) -> String {
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    match quoted.as_slice() {
        [name, known @ ..] if message.starts_with("unknown field") => {
            suggest::unknown("setting", name, known)
        }
        _ => message.to_owned(),
    }
}
