//! Strings and template literals.

use super::JavaScript;
use crate::ir::{ExprKind, Name};
use crate::shared::{FrontEnd, Piece, TextBuilder, control_escape, digits, hex_escape, line_break};
use crate::tree::Node;

impl JavaScript {
    pub(super) fn string(&mut self, node: Node, is_raw: bool) -> ExprKind {
        let special = |text: &[u8]| match *text {
            [b'\r', ..] => Some((Piece::Byte(b'\n'), line_break(text)?)),
            [b'\\', letter, ..] if !is_raw => Some(escape(letter, text)),
            _ => None,
        };
        let mut text = TextBuilder::new(node.source());
        let whole = node.span().range();
        let mut from = whole.start + 1;
        for substitution in node.children().filter(|child| child.kind() == "template_substitution")
        {
            text.decode(from..substitution.span().range().start, special);
            text.value(self.expr(substitution.first()), Name::default());
            from = substitution.span().range().end;
        }
        text.decode(from..whole.end.saturating_sub(1), special);
        text.finish()
    }
}

fn escape(letter: u8, text: &[u8]) -> (Piece, usize) {
    let rest = &text[1..];
    if let Some(length) = line_break(rest) {
        return (Piece::Nothing, 1 + length);
    }
    if rest.starts_with("\u{2028}".as_bytes()) || rest.starts_with("\u{2029}".as_bytes()) {
        return (Piece::Nothing, 4);
    }
    match letter {
        b'0'..=b'7' => {
            let (value, count) = digits(rest, 8, if letter <= b'3' { 3 } else { 2 });
            (Piece::CodePoint(value), 1 + count)
        }
        b'x' => hex_escape(text, 2, Piece::CodePoint),
        b'u' => unicode_escape(text),
        _ => match control_escape(letter).filter(|_| letter != b'a') {
            Some(byte) => (Piece::Byte(byte), 2),
            None => (Piece::Nothing, 1),
        },
    }
}

/// One `\u` escape, or two that make a surrogate pair.
fn unicode_escape(text: &[u8]) -> (Piece, usize) {
    let Some((first, length)) = code_unit(text) else { return (Piece::Unknown, 2) };
    match (first, code_unit(&text[length..])) {
        (0xD800..0xDC00, Some((second @ 0xDC00..0xE000, more))) => (
            Piece::CodePoint(0x10000 + ((first - 0xD800) << 10) + (second - 0xDC00)),
            length + more,
        ),
        _ => (Piece::CodePoint(first), length),
    }
}

fn code_unit(text: &[u8]) -> Option<(u32, usize)> {
    let rest = text.strip_prefix(b"\\u")?;
    if let [b'{', inside @ ..] = rest {
        let (value, count) = digits(inside, 16, usize::MAX);
        return (count > 0 && inside.get(count) == Some(&b'}')).then_some((value, count + 4));
    }
    let (value, count) = digits(rest, 16, 4);
    (count == 4).then_some((value, 6))
}
