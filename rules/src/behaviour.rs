//! What a client does with keys in different slots.

use serde::Deserialize;

use crate::Library;

/// The server's answer, which a client passes on unless its table says otherwise.
const CROSSSLOT: &str = "CROSSSLOT Keys in request don't hash to the same slot";

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Behaviour {
    /// It holds for the standalone class; otherwise for the cluster class.
    #[serde(default)]
    pub standalone: bool,
    /// Command names, `PIPELINE` or `TRANSACTION`. Empty for every command.
    #[serde(default)]
    pub operations: Vec<String>,
    /// Empty for every route.
    #[serde(default)]
    pub routes: Vec<Route>,
    pub since: Option<[u32; 3]>,
    pub before: Option<[u32; 3]>,
    pub outcome: Outcome,
    /// `<COMMAND>` and `<command>` stand for the command's name.
    pub error: Option<String>,
}

/// How a command reaches the client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Route {
    Method,
    Raw,
    Pipeline,
    /// A raw command in a pipeline.
    RawPipeline,
    Transaction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// The client sends each slot its own part.
    Works,
    Fails,
    /// It succeeds, as one transaction for each slot.
    NotAtomic,
    /// It is refused even within one slot.
    Unsupported,
    /// It is refused with more than one key, even within one slot.
    UnsupportedWithSeveral,
    /// It asks one node only.
    OneNode,
}

/// One operation on one client.
#[derive(Clone, Copy, Debug)]
pub struct Situation<'a> {
    pub is_cluster_class: bool,
    pub operation: &'a str,
    pub route: Route,
}

impl Library {
    /// The outcome, with the error that the program would see. `version` is asked only where it
    /// matters, and gives `None` for the newest.
    pub fn outcome(
        &self,
        situation: Situation,
        version: &dyn Fn() -> Option<[u32; 3]>,
    ) -> (Outcome, String) {
        let Situation { is_cluster_class, operation, route } = situation;
        let version = || version().unwrap_or([u32::MAX; 3]);
        let is_command = !matches!(operation, "PIPELINE" | "TRANSACTION" | "KEYS" | "SCAN");
        let row = self.behaviour.iter().find(|row| {
            row.standalone != is_cluster_class
                && (row.operations.iter().any(|name| name == operation)
                    || (row.operations.is_empty() && is_command))
                && (row.routes.is_empty() || row.routes.contains(&route))
                && row.since.is_none_or(|since| version() >= since)
                && row.before.is_none_or(|before| version() < before)
        });
        let usual =
            if is_command || operation == "TRANSACTION" { Outcome::Fails } else { Outcome::Works };
        let error = row.and_then(|row| row.error.as_deref()).unwrap_or(CROSSSLOT);
        let error =
            error.replace("<COMMAND>", operation).replace("<command>", &operation.to_lowercase());
        (row.map_or(usual, |row| row.outcome), error)
    }
}
