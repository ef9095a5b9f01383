//! Applies ignore comments, and reports those that hide nothing.

mod directive;

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rayon::prelude::*;
use slotlint_analysis::{Analysis, FileId, FileProblem, Finding, Location, Span};
use slotlint_rules::{Rule, Severity};

pub use self::directive::may_hold_suppression;
use self::directive::{Directive, directives};
use crate::lines::LineIndex;
use crate::threads::{on_workers, panic_message};
use crate::walk::Note;
use crate::{Options, Project, suggest};

/// Takes out and returns the suppressed findings, and adds those of `unused-suppression`.
pub fn apply(analysis: &mut Analysis, project: &Project, options: &Options) -> Vec<Finding> {
    let sources = &project.tree.sources;
    let marked =
        project.tree.notes.iter().filter(|(_, note)| matches!(note, Note::MentionsSlotlint));
    let marked: Vec<FileId> = marked.filter_map(|(path, _)| sources.find(path)).collect();
    if marked.is_empty() {
        return Vec::new();
    }
    let mut places = HashMap::<FileId, Vec<(usize, Span)>>::new();
    for (index, finding) in analysis.findings.iter().enumerate() {
        for at in finding.redis_call.into_iter().chain([finding.at]) {
            places.entry(at.file).or_default().push((index, at.span));
        }
    }
    let review = |file: FileId| {
        let places = places.get(&file).map_or(&[][..], Vec::as_slice);
        Reviewer { project, options, analysis, file }.review(places)
    };
    let reviews: Vec<_> = on_workers(|| {
        marked
            .par_iter()
            .map(|&file| (file, catch_unwind(AssertUnwindSafe(|| review(file)))))
            .collect()
    });

    let mut is_hidden = vec![false; analysis.findings.len()];
    let mut unused = Vec::new();
    for (file, review) in reviews {
        match review {
            Ok(review) => {
                review.hidden.into_iter().for_each(|index| is_hidden[index] = true);
                unused.extend(review.unused);
            }
            Err(panic) => {
                analysis.problems.push((file, FileProblem::Panicked(panic_message(&*panic))))
            }
        }
    }
    let mut is_hidden = is_hidden.into_iter();
    let suppressed = analysis.findings.extract_if(.., |_| is_hidden.next() == Some(true)).collect();
    analysis.findings.extend(unused);
    suppressed
}

/// A place at which a comment can reach a finding.
struct Anchor {
    finding: usize,
    span: Span,
    lines: RangeInclusive<usize>,
}

#[derive(Default)]
struct Review {
    hidden: Vec<usize>,
    unused: Vec<Finding>,
}

struct Reviewer<'a> {
    project: &'a Project,
    options: &'a Options,
    analysis: &'a Analysis,
    file: FileId,
}

impl Reviewer<'_> {
    fn review(&self, places: &[(usize, Span)]) -> Review {
        let source = self.project.tree.sources.file(self.file);
        let index = LineIndex::new(&source.text);
        let directives = directives(source, &index);
        let anchor = |&(finding, span): &(usize, Span)| {
            let last = span.end.saturating_sub(1).max(span.start);
            Anchor {
                finding,
                span,
                lines: index.line_of(span.start as usize)..=index.line_of(last as usize),
            }
        };
        let anchors: Vec<Anchor> = places.iter().map(anchor).collect();
        let lines = directives.iter().flat_map(|directive| [directive.line, directive.line + 1]);
        let mut by_line: BTreeMap<usize, Vec<&Anchor>> =
            lines.map(|line| (line, Vec::new())).collect();
        for anchor in &anchors {
            by_line.range_mut(anchor.lines.clone()).for_each(|(_, anchors)| anchors.push(anchor));
        }

        let mut review = Review::default();
        for directive in &directives {
            let mut complaints = Vec::new();
            if directive.names.is_empty() {
                let help = "name the rule, as in `slotlint: ignore[cross-slot] reason`";
                complaints.push(("this suppression names no rule".to_owned(), help));
            }
            for name in &directive.names {
                let rule = match suggest::parse_rule(name) {
                    Ok(rule) => rule,
                    Err(unknown) => {
                        complaints.push((unknown, "`slotlint explain` lists the rules"));
                        continue;
                    }
                };
                let meant = |line| self.meant_at(line, rule, &by_line[&line]);
                let mut hidden = meant(directive.line);
                if hidden.is_empty() && directive.may_continue {
                    hidden = meant(directive.line + 1);
                }
                if hidden.is_empty() && self.would_have_found(rule) {
                    let help = "remove it, or move it onto or just above the code that it is for";
                    complaints
                        .push((format!("this suppression matches no `{name}` finding"), help));
                }
                review.hidden.extend(hidden);
            }
            let unused = complaints
                .into_iter()
                .filter_map(|(message, help)| self.unused(directive, message, help));
            review.unused.extend(unused);
        }
        review
    }

    /// The findings of `rule` that start on a line or are the innermost across it. So a comment in
    /// a callback or a chain hides the enclosing call's finding only if there is no nearer one.
    fn meant_at(&self, line: usize, rule: Rule, anchors: &[&Anchor]) -> Vec<usize> {
        let of_rule = anchors.iter().filter(|it| self.analysis.findings[it.finding].rule == rule);
        let encloses_another = |outer: &Anchor| {
            of_rule.clone().any(|inner| inner.span != outer.span && outer.span.contains(inner.span))
        };
        let meant = of_rule.clone().filter(|it| *it.lines.start() == line || !encloses_another(it));
        meant.map(|anchor| anchor.finding).collect()
    }

    fn would_have_found(&self, rule: Rule) -> bool {
        let is_whole = !self.analysis.problems.iter().any(|(file, _)| *file == self.file);
        is_whole && self.severity(rule).is_some()
    }

    fn severity(&self, rule: Rule) -> Option<Severity> {
        let (config, path) =
            (&self.project.config, &self.project.tree.sources.file(self.file).path);
        let severity = config.severity(rule, rule.default_severity(), path, self.options);
        severity.filter(|_| !config.standalone_paths.covers_file(path))
    }

    fn unused(&self, directive: &Directive, message: String, help: &str) -> Option<Finding> {
        let rule = Rule::UnusedSuppression;
        Some(Finding {
            rule,
            severity: self.severity(rule).filter(|_| !directive.names.contains(&rule.name()))?,
            message,
            help: help.to_owned(),
            at: Location { file: self.file, span: directive.span },
            labels: Vec::new(),
            keys: Vec::new(),
            redis_call: None,
        })
    }
}
