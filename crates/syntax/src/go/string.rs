//! String and rune literals.

use crate::ir::ExprKind;
use crate::shared::{Piece, TextBuilder, control_escape, digits, hex_escape};
use crate::tree::Node;

pub fn literal(node: Node) -> ExprKind {
    let mut text = TextBuilder::new(node.source());
    let whole = node.span().range();
    let inside = whole.start + 1..whole.end.saturating_sub(1);
    match node.kind() {
        "raw_string_literal" => {
            text.decode(inside, |rest| (rest[0] == b'\r').then_some((Piece::Nothing, 1)))
        }
        "rune_literal" => text.decode(inside, |rest| escape(rest, Piece::CodePoint)),
        _ => text.decode(inside, |rest| {
            escape(rest, |value| u8::try_from(value).map_or(Piece::Unknown, Piece::Byte))
        }),
    }
    text.finish()
}

/// `\x` and octal escapes give a byte in a string and a code point in a rune: `numbered` says which.
fn escape(text: &[u8], numbered: fn(u32) -> Piece) -> Option<(Piece, usize)> {
    let [b'\\', letter, ..] = *text else { return None };
    Some(match letter {
        b'0'..=b'7' => {
            let (value, count) = digits(&text[1..], 8, 3);
            (numbered(value), 1 + count)
        }
        b'x' => hex_escape(text, 2, numbered),
        b'u' => hex_escape(text, 4, Piece::CodePoint),
        b'U' => hex_escape(text, 8, Piece::CodePoint),
        _ => control_escape(letter).map_or((Piece::Unknown, 1), |byte| (Piece::Byte(byte), 2)),
    })
}
