//! The settings as they are written. `docs/configuration.md` explains each.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use slotlint_rules::{Rule, Severity, Signature};
use toml::Spanned;

use crate::{LeftOut, suggest};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Schema {
    pub exclude: Vec<Spanned<String>>,
    pub include: Vec<Include>,
    pub baseline: Option<PathBuf>,
    pub standalone_paths: Vec<Spanned<String>>,
    pub standalone_connections: Vec<String>,
    pub assume_cluster_client: bool,
    pub key_prefix: Option<String>,
    pub client_names: Vec<String>,
    pub cluster_tests: Vec<String>,
    pub rules: BTreeMap<RuleName, Level>,
    pub overrides: Vec<Override>,
    pub wrappers: BTreeMap<String, Signature>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Override {
    pub paths: Vec<Spanned<String>>,
    pub rules: BTreeMap<RuleName, Level>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PyProject {
    pub tool: Tools,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Tools {
    pub slotlint: Schema,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct RuleName(pub Rule);

impl TryFrom<String> for RuleName {
    type Error = String;

    fn try_from(name: String) -> Result<RuleName, String> {
        suggest::parse_rule(&name).map(RuleName)
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Level(Option<Severity>);

impl Level {
    /// `None` is off.
    pub fn severity(self) -> Option<Severity> {
        self.0
    }
}

impl TryFrom<String> for Level {
    type Error = String;

    fn try_from(name: String) -> Result<Level, String> {
        Ok(Level(match name.as_str() {
            "error" => Some(Severity::Error),
            "warning" => Some(Severity::Warning),
            "advice" => Some(Severity::Advice),
            "off" => None,
            _ => {
                return Err(suggest::unknown(
                    "level",
                    &name,
                    &["error", "warning", "advice", "off"],
                ));
            }
        }))
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Include(pub LeftOut);

impl TryFrom<String> for Include {
    type Error = String;

    fn try_from(name: String) -> Result<Include, String> {
        let kind = LeftOut::INCLUDABLE.into_iter().find(|kind| kind.name() == name);
        let names = LeftOut::INCLUDABLE.map(LeftOut::name);
        kind.map(Include).ok_or_else(|| suggest::unknown("kind of code", &name, &names))
    }
}
