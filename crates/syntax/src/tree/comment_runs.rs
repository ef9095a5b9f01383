//! Long runs of Python comments.
//!
//! At each comment, Python's scanner reads on past all that follow it, which takes quadratic time.
//! So the parser gets a long run as one line. Inside a string that changes nothing, since literals
//! are read from the real text.

use std::borrow::Cow;

use crate::ir::Span;

/// Shorter runs are not worth a copy of the file.
const MAX_LINES: usize = 100;

pub fn join(text: &str) -> Cow<'_, [u8]> {
    let mut joined = Cow::Borrowed(text.as_bytes());
    let (mut offset, mut run, mut comment_end) = (0, 0, 0);
    for line in text.split_inclusive('\n') {
        let content = line.trim_ascii();
        if content.starts_with('#') {
            run += 1;
            if run > MAX_LINES {
                joined.to_mut()[comment_end..offset].fill(b' ');
            }
            comment_end = offset + line.trim_ascii_end().len();
        }
        // After a backslash, the line break may belong to a string.
        if !(content.is_empty() || content.starts_with('#')) || content.ends_with('\\') {
            run = 0;
        }
        offset += line.len();
    }
    joined
}

/// Each of the comments that were joined into `span`.
pub fn split(text: &str, span: Span) -> impl Iterator<Item = Span> {
    let mut end = span.start;
    text[span.range()].split_inclusive('\n').filter_map(move |line| {
        end += line.len() as u32;
        let start = end - line.trim_ascii_start().len() as u32;
        (start < end).then(|| Span { start, end: start + line.trim_ascii().len() as u32 })
    })
}
