//! Turning the inside of a string literal into bytes that remember where they were written.

use std::ops::Range;

use crate::ir::{Expr, ExprKind, Name, Span, TextPart};

const REPLACEMENT: &[u8] = "\u{FFFD}".as_bytes();

/// What a sequence that does not stand for itself stands for.
pub enum Piece {
    Byte(u8),
    /// Its UTF-8; unknown if it is a surrogate or out of range.
    CodePoint(u32),
    Nothing,
    Unknown,
}

pub struct TextBuilder<'s> {
    source: &'s [u8],
    parts: Vec<TextPart>,
}

impl<'s> TextBuilder<'s> {
    pub fn new(source: &'s str) -> Self {
        TextBuilder { source: source.as_bytes(), parts: Vec::new() }
    }

    /// Adds a stretch of source. At each backslash, brace and line break, `special` gets the rest of
    /// the stretch, and answers with what starts there and its length unless it is ordinary text.
    pub fn decode(
        &mut self,
        range: Range<usize>,
        special: impl Fn(&[u8]) -> Option<(Piece, usize)>,
    ) {
        let (mut plain_from, mut at) = (range.start, range.start);
        while at < range.end {
            let rest = &self.source[at..range.end];
            let found = match rest[0] {
                b'\\' | b'{' | b'}' | b'\r' | b'\n' => special(rest),
                0xEF if rest.starts_with(REPLACEMENT) => Some((Piece::Unknown, REPLACEMENT.len())),
                _ => None,
            };
            let Some((piece, length)) = found else {
                at += 1;
                continue;
            };
            self.plain(plain_from..at);
            self.piece(piece, at..at + length);
            at += length;
            plain_from = at;
        }
        self.plain(plain_from..range.end);
    }

    pub fn value(&mut self, value: Expr, format: Name) {
        self.parts.push(TextPart::Value { value, format });
    }

    pub fn finish(self) -> ExprKind {
        ExprKind::Text(self.parts)
    }

    fn plain(&mut self, range: Range<usize>) {
        if !range.is_empty() {
            self.parts.push(TextPart::Bytes {
                bytes: self.source[range.clone()].into(),
                span: span(range),
            });
        }
    }

    fn piece(&mut self, piece: Piece, range: Range<usize>) {
        let bytes: Option<Box<[u8]>> = match piece {
            Piece::Nothing => return,
            Piece::Byte(byte) => Some([byte].into()),
            Piece::CodePoint(code) => {
                char::from_u32(code).map(|found| found.encode_utf8(&mut [0; 4]).as_bytes().into())
            }
            Piece::Unknown => None,
        };
        let span = span(range);
        self.parts
            .push(bytes.map_or(TextPart::Unknown(span), |bytes| TextPart::Bytes { bytes, span }));
    }
}

fn span(range: Range<usize>) -> Span {
    Span { start: range.start as u32, end: range.end as u32 }
}

/// The length of the LF, CRLF or CR that `text` starts with.
pub fn line_break(text: &[u8]) -> Option<usize> {
    match text {
        [b'\r', b'\n', ..] => Some(2),
        [b'\r' | b'\n', ..] => Some(1),
        _ => None,
    }
}

/// The byte that a backslash and this character stand for in C.
pub fn control_escape(character: u8) -> Option<u8> {
    Some(match character {
        b'a' => 0x07,
        b'b' => 0x08,
        b'f' => 0x0C,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'v' => 0x0B,
        b'\\' | b'\'' | b'"' => character,
        _ => return None,
    })
}

/// The value and count of the digits, at most `limit`, that `text` starts with.
pub fn digits(text: &[u8], radix: u32, limit: usize) -> (u32, usize) {
    let found = text.iter().take(limit).map_while(|&byte| char::from(byte).to_digit(radix));
    found.fold((0, 0), |(value, count), digit| {
        (value.saturating_mul(radix).saturating_add(digit), count + 1)
    })
}

/// Reads a backslash, a letter and exactly `width` hexadecimal digits.
pub fn hex_escape(text: &[u8], width: usize, piece: impl Fn(u32) -> Piece) -> (Piece, usize) {
    let (value, count) = digits(&text[2..], 16, width);
    (if count == width { piece(value) } else { Piece::Unknown }, 2 + count)
}
