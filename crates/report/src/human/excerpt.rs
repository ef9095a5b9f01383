//! The few lines around a finding's marks, from any number of files, as one miette source.
//!
//! Given whole files, miette scans them again for each label, prints a megabyte line in full, and
//! panics past column 65,535. So it gets clipped copies, which remember where they came from.

use std::ops::{Range, RangeInclusive};

use miette::{LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};
use slotlint_project::{File, Position, Report};

use super::marks::Mark;
use crate::text::{push_visible, visible};

/// Marks with no more lines than this between them share an excerpt.
const MAX_GAP_LINES: usize = 3;
/// A line of more bytes than this is shown only around the ends of its marks.
const MAX_LINE_BYTES: usize = 200;
const BYTES_AROUND_MARK: usize = 40;

#[derive(Debug, Default)]
pub struct Excerpts {
    /// The text of every excerpt, end to end.
    text: String,
    excerpts: Vec<Excerpt>,
    labels: Vec<LabeledSpan>,
}

#[derive(Debug)]
struct Excerpt {
    path: String,
    /// Within [`Excerpts::text`].
    range: Range<usize>,
    lines: RangeInclusive<usize>,
    /// The place that its heading names.
    heading: Position,
}

impl Excerpts {
    /// Takes marks sorted by place. The excerpt with the finding itself comes first.
    pub fn new(report: &Report, marks: Vec<Mark>) -> Excerpts {
        let mut groups: Vec<(RangeInclusive<usize>, Vec<Mark>)> = Vec::new();
        for mark in marks {
            let (first, last) = mark.lines(report.file(mark.file)).into_inner();
            match groups.last_mut() {
                Some((lines, group))
                    if group[0].file == mark.file && first <= lines.end() + MAX_GAP_LINES + 1 =>
                {
                    *lines = *lines.start()..=last.max(*lines.end());
                    group.push(mark);
                }
                _ => groups.push((first..=last, vec![mark])),
            }
        }
        groups.sort_by_key(|(_, group)| group.iter().all(|mark| mark.finding_start.is_none()));

        let mut excerpts = Excerpts::default();
        for (lines, group) in groups {
            let file = report.file(group[0].file);
            excerpts.push(file, with_line_above(file, lines), &group);
        }
        excerpts
    }

    pub fn labels(&self) -> &[LabeledSpan] {
        &self.labels
    }

    fn push(&mut self, file: &File, lines: RangeInclusive<usize>, marks: &[Mark]) {
        let start = self.text.len();
        let mut ends: Vec<_> = marks.iter().flat_map(|it| [it.range.start, it.range.end]).collect();
        ends.sort_unstable();
        let mut moves = Vec::new();
        for line in lines.clone() {
            self.copy_line(file.text(), file.line_range(line), &ends, &mut moves);
        }

        let moved = |offset| moves[moves.partition_point(|&(from, _)| from <= offset) - 1].1;
        self.labels.extend(marks.iter().map(|mark| {
            let message = (!mark.messages.is_empty()).then(|| mark.messages.join("\n"));
            LabeledSpan::new_with_span(message, moved(mark.range.start)..moved(mark.range.end))
        }));
        let heading = marks.iter().find_map(|mark| mark.finding_start).unwrap_or(ends[0]);
        self.excerpts.push(Excerpt {
            path: visible(file.path()).into_owned(),
            range: start..self.text.len(),
            lines,
            heading: file.position(heading as u32),
        });
        // Keeps a span at the end of one excerpt from also touching the next.
        self.text.push('\n');
    }

    /// Adds to `moves` the old and new offset of each character that is copied.
    fn copy_line(
        &mut self,
        source: &str,
        line: Range<usize>,
        mark_ends: &[usize],
        moves: &mut Vec<(usize, usize)>,
    ) {
        let mut copied_to = line.start;
        for piece in pieces_to_show(&line, mark_ends) {
            let start = source.floor_char_boundary(piece.start).max(copied_to);
            if start > copied_to {
                self.text.push('…');
            }
            copied_to = source.ceil_char_boundary(piece.end);
            for (index, character) in source[start..copied_to].char_indices() {
                moves.push((start + index, self.text.len()));
                match character {
                    '\t' => self.text.push('\t'),
                    _ => push_visible(&mut self.text, character),
                }
            }
        }
        if copied_to < line.end {
            self.text.push('…');
        }
        moves.push((line.end, self.text.len()));
        self.text.push('\n');
    }
}

/// The line above is often the heading of the function, so it is shown unless it is blank.
fn with_line_above(file: &File, lines: RangeInclusive<usize>) -> RangeInclusive<usize> {
    let (first, last) = lines.into_inner();
    let has_text = first > 1 && !file.text()[file.line_range(first - 1)].trim().is_empty();
    first - usize::from(has_text)..=last
}

/// In order, and possibly overlapping.
fn pieces_to_show(line: &Range<usize>, mark_ends: &[usize]) -> Vec<Range<usize>> {
    let around =
        |at: usize, reach| at.saturating_sub(reach).max(line.start)..line.end.min(at + reach);
    let here = mark_ends.iter().filter(|at| (line.start..=line.end).contains(at));
    let pieces: Vec<_> = here.map(|&at| around(at, BYTES_AROUND_MARK)).collect();
    if line.len() > MAX_LINE_BYTES && !pieces.is_empty() {
        return pieces;
    }
    vec![around(line.start, MAX_LINE_BYTES)]
}

impl SourceCode for Excerpts {
    /// miette asks with context for the lines to draw, and without it for the place in the heading.
    /// Refusing a span over two excerpts is what keeps it from joining them.
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        lines_before: usize,
        _lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let holds_span = |excerpt: &&Excerpt| {
            excerpt.range.start <= span.offset() && span.offset() + span.len() <= excerpt.range.end
        };
        let excerpt = self.excerpts.iter().find(holds_span).ok_or(MietteError::OutOfBounds)?;
        let (line, column) = match lines_before {
            0 => (excerpt.heading.line, excerpt.heading.column),
            _ => (*excerpt.lines.start(), 1),
        };
        Ok(Box::new(MietteSpanContents::new_named(
            excerpt.path.clone(),
            self.text[excerpt.range.clone()].as_bytes(),
            excerpt.range.clone().into(),
            line - 1,
            column - 1,
            excerpt.lines.clone().count(),
        )))
    }
}
