//! Finds `slotlint: ignore[rule, ...] reason` in a file's comments.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use slotlint_analysis::{SourceFile, Span};

use crate::lines::LineIndex;

const MARK: &str = "slotlint:";

static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(MARK));

pub fn may_hold_suppression(text: &str) -> bool {
    FINDER.find(text.as_bytes()).is_some()
}

pub struct Directive<'a> {
    /// From `slotlint` to the closing bracket.
    pub span: Span,
    /// As written, so perhaps not rules at all.
    pub names: Vec<&'a str>,
    /// The line of code that it is about.
    pub line: usize,
    /// It trails a line that leaves a statement open, and so may be about the next one.
    pub may_continue: bool,
}

/// Parses the file, as only that tells a comment from a string.
pub fn directives<'a>(source: &'a SourceFile, lines: &LineIndex) -> Vec<Directive<'a>> {
    let mut comments = source.comments().to_vec();
    comments.sort();
    let text = source.text.as_str();
    let comment_at = |offset: usize| {
        let index = comments.partition_point(|comment| comment.end as usize <= offset);
        comments.get(index).filter(|comment| comment.start as usize <= offset).copied()
    };
    let directive = |start: usize| {
        let comment = comment_at(start)?;
        // Prose that quotes the syntax.
        if text[..start].ends_with(['`', '"', '\'']) {
            return None;
        }
        let (names, length) = parse(&text[start..comment.end as usize])?;
        let span = Span { start: start as u32, end: (start + length) as u32 };
        let line = lines.line_of(comment.start as usize);
        let before = text[lines.line_range(text, line).start..comment.start as usize].trim();
        // JSX wraps a comment in braces.
        let is_wrapped = before == "{" && text[comment.end as usize..].starts_with('}');
        if !before.is_empty() && !is_wrapped {
            let may_continue = before.ends_with(['(', '[', '{', ':', '=', '>']);
            return Some(Directive { span, names, line, may_continue });
        }
        // More comments may stand between it and the code, but no blank line.
        let mut end = comment.end as usize + usize::from(is_wrapped);
        let line = loop {
            let next = text.len() - text[end..].trim_start().len();
            let following = lines.line_of(end.saturating_sub(1)) + 1;
            match comment_at(next).filter(|_| lines.line_of(next) <= following) {
                Some(comment) => end = comment.end as usize,
                None => break lines.line_of(next).min(following),
            }
        };
        Some(Directive { span, names, line, may_continue: false })
    };
    FINDER.find_iter(text.as_bytes()).filter_map(directive).collect()
}

/// The names listed by the directive that opens `text`, and its length.
fn parse(text: &str) -> Option<(Vec<&str>, usize)> {
    let after_word = text[MARK.len()..].trim_start().strip_prefix("ignore")?;
    if after_word.starts_with(char::is_alphanumeric) {
        return None;
    }
    let list = after_word.trim_start().strip_prefix('[').and_then(|rest| rest.split_once(']'));
    let (list, rest) = list.unwrap_or(("", after_word));
    let names = list.split(|it: char| it == ',' || it.is_whitespace()).filter(|it| !it.is_empty());
    Some((names.collect(), text.len() - rest.len()))
}
