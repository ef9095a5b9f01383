//! One project's analysis, with its settings and suppressions applied.

use slotlint_analysis::{Analysis, Finding, Location};

use crate::{Options, Project, suppress};

pub struct Judged {
    pub analysis: Analysis,
    pub suppressed: Vec<Finding>,
}

impl Judged {
    pub fn of(project: &Project, options: &Options) -> Judged {
        let mut analysis = project.analyse(options);
        apply_settings(&mut analysis, project, options);
        let suppressed = suppress::apply(&mut analysis, project, options);
        Judged { analysis, suppressed }
    }
}

/// Applies rule levels, and drops what only ever reaches a standalone server.
fn apply_settings(analysis: &mut Analysis, project: &Project, options: &Options) {
    let path = |at: Location| project.tree.sources.file(at.file).path.as_str();
    let is_standalone = |at: Location| project.config.standalone_paths.covers_file(path(at));
    analysis.findings.retain_mut(|finding| {
        let level =
            project.config.severity(finding.rule, finding.severity, path(finding.at), options);
        finding.severity = level.unwrap_or(finding.severity);
        level.is_some()
            && !is_standalone(finding.at)
            && !finding.redis_call.is_some_and(is_standalone)
    });
    analysis.groups.retain(|group| !is_standalone(group.at));
    analysis.keys.retain(|key| !is_standalone(key.at));
    analysis.blind_spots.retain(|spot| !is_standalone(spot.at));
}
