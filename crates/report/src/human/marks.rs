//! Turns a finding's labels into underlines that miette can draw.
//!
//! miette misplaces an underline that lies inside another on the same line, and a key is usually
//! inside its call. So the shorter span keeps its place, and the longer takes what is left.

use std::ops::{Range, RangeInclusive};

use slotlint_analysis::{FileId, Label, Location};
use slotlint_project::{File, Report};

use crate::text::one_line;

/// A span of more lines than this is marked on its first line alone.
const MAX_SPAN_LINES: usize = 10;

#[derive(Debug)]
pub struct Mark {
    pub file: FileId,
    pub range: Range<usize>,
    pub messages: Vec<String>,
    /// On the mark of the finding itself, where the finding starts.
    pub finding_start: Option<usize>,
}

impl Mark {
    pub fn lines(&self, file: &File) -> RangeInclusive<usize> {
        let last = self.range.end.saturating_sub(1).max(self.range.start);
        file.line_of(self.range.start as u32)..=file.line_of(last as u32)
    }

    fn new(report: &Report, at: Location, message: Option<&str>) -> Mark {
        let messages = message.filter(|text| !text.is_empty()).map(|text| one_line(text).into());
        let messages = messages.into_iter().collect();
        let mut mark =
            Mark { file: at.file, range: at.span.range(), messages, finding_start: None };
        let file = report.file(at.file);
        let (first, last) = mark.lines(file).into_inner();
        let last = if last - first < MAX_SPAN_LINES { last } else { first };
        mark.range.end = mark.range.end.min(file.line_range(last).end).max(mark.range.start);
        mark
    }

    fn absorb(&mut self, other: Mark) {
        self.finding_start = self.finding_start.or(other.finding_start);
        for message in other.messages {
            if !self.messages.contains(&message) {
                self.messages.push(message);
            }
        }
    }
}

/// Sorted by place, with the finding's own file first.
pub fn arrange(report: &Report, at: Location, labels: &[Label]) -> Vec<Mark> {
    let own = Mark { finding_start: Some(at.span.start as usize), ..Mark::new(report, at, None) };
    let mut wanted = vec![own];
    for label in labels {
        let mark = Mark::new(report, label.at, Some(&label.message));
        match wanted.iter_mut().find(|it| it.file == mark.file && it.range == mark.range) {
            Some(same) => same.absorb(mark),
            None => wanted.push(mark),
        }
    }
    wanted.sort_by_key(|mark| (mark.messages.is_empty(), mark.range.len()));

    let mut placed = Vec::new();
    for mark in wanted {
        place(report.file(mark.file), mark, &mut placed);
    }
    placed.sort_by_key(|mark| (mark.file != at.file, mark.file, mark.range.start));
    placed
}

fn place(file: &File, mut mark: Mark, placed: &mut Vec<Mark>) {
    let lines = mark.lines(file);
    // A mark over several lines is drawn in the margin, where it meets no other.
    let shares_line = |other: &&mut Mark| {
        lines.start() == lines.end() && other.file == mark.file && other.lines(file) == lines
    };
    let mut neighbours: Vec<_> = placed.iter_mut().filter(shares_line).collect();
    // Beside a labelled underline, a bare one is drawn with a line that leads nowhere.
    if mark.messages.is_empty() && !neighbours.is_empty() {
        return neighbours[0].absorb(mark);
    }
    neighbours.retain(|it| it.range.start < mark.range.end && mark.range.start < it.range.end);
    if !neighbours.is_empty() {
        neighbours.sort_by_key(|other| other.range.start);
        let starts = [mark.range.start].into_iter().chain(neighbours.iter().map(|it| it.range.end));
        let ends = neighbours.iter().map(|it| it.range.start).chain([mark.range.end]);
        match starts.zip(ends).find(|(start, end)| start < end) {
            Some((start, end)) => mark.range = start..end,
            None => return neighbours[0].absorb(mark),
        }
    }
    placed.push(mark);
}
