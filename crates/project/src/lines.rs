//! Converts between byte offsets and lines and columns.

use std::ops::Range;

/// Characters are counted ahead at this spacing, so a column costs the same on any length of line.
const BLOCK: usize = 512;

/// A place in a text. Every field counts from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    /// In characters.
    pub column: usize,
    /// In UTF-16 code units.
    pub utf16_column: usize,
}

#[derive(Clone, Copy, Debug, Default)]
struct Width {
    characters: usize,
    utf16: usize,
}

impl Width {
    fn plus(mut self, bytes: &[u8]) -> Width {
        let characters = bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count();
        let surrogate_pairs = bytes.iter().filter(|&&byte| byte >= 0xF0).count();
        self.characters += characters;
        self.utf16 += characters + surrogate_pairs;
        self
    }
}

/// An index of one text, which each method is given again. Lines end at LF, CRLF or a lone CR.
#[derive(Debug)]
pub(crate) struct LineIndex {
    starts: Vec<usize>,
    width_before_block: Vec<Width>,
}

impl LineIndex {
    pub fn new(text: &str) -> LineIndex {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        let starts = std::iter::once(0).chain(ends.map(|at| at + 1)).collect();
        let mut width_before_block = vec![Width::default()];
        for (index, block) in bytes.chunks(BLOCK).enumerate() {
            width_before_block.push(width_before_block[index].plus(block));
        }
        LineIndex { starts, width_before_block }
    }

    pub fn line_count(&self) -> usize {
        self.starts.len()
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset)
    }

    pub fn line_range(&self, text: &str, line: usize) -> Range<usize> {
        let start_of = |index: usize| self.starts.get(index).copied().unwrap_or(text.len());
        let start = start_of(line.saturating_sub(1));
        start..start + text[start..start_of(line)].trim_end_matches(['\n', '\r']).len()
    }

    pub fn position(&self, text: &str, offset: usize) -> Position {
        let offset = offset.min(text.len());
        let line = self.line_of(offset);
        let start = self.width_before(text, self.starts[line - 1]);
        let here = self.width_before(text, offset);
        Position {
            line,
            column: here.characters - start.characters + 1,
            utf16_column: here.utf16 - start.utf16 + 1,
        }
    }

    pub fn offset(&self, text: &str, line: usize, utf16_column: usize) -> usize {
        let range = self.line_range(text, line);
        let mut column = 1;
        for (index, character) in text[range.clone()].char_indices() {
            column += character.len_utf16();
            if column > utf16_column {
                return range.start + index;
            }
        }
        range.end
    }

    fn width_before(&self, text: &str, offset: usize) -> Width {
        let block = offset / BLOCK;
        self.width_before_block[block].plus(&text.as_bytes()[block * BLOCK..offset])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_ending_ends_one_line() {
        let text = "a\nb\r\nc\rd";
        let index = LineIndex::new(text);
        let lines: Vec<_> = (1..=5).map(|line| &text[index.line_range(text, line)]).collect();
        assert_eq!(lines, ["a", "b", "c", "d", ""]);
    }

    #[test]
    fn columns_agree_with_counting_from_the_start_of_the_line() {
        let line = "aé€😀".repeat(300);
        let text = format!("é\n{line}");
        let index = LineIndex::new(&text);
        for (at, _) in line.char_indices() {
            let position = index.position(&text, at + 3);
            assert_eq!(position.line, 2);
            assert_eq!(position.column, line[..at].chars().count() + 1);
            assert_eq!(position.utf16_column, line[..at].encode_utf16().count() + 1);
            assert_eq!(index.offset(&text, 2, position.utf16_column), at + 3);
        }
    }
}
