//! String literals of Lua 5.1, the version in Redis. It has no `\x`, `\z` or `\u` escape.

use crate::ir::ExprKind;
use crate::shared::{Piece, TextBuilder, control_escape, digits, line_break};
use crate::tree::Node;

pub fn literal(node: Node) -> ExprKind {
    let mut text = TextBuilder::new(node.source());
    let (whole, written) = (node.span().range(), node.text().as_bytes());
    if let [b'[', rest @ ..] = written {
        let bracket = 2 + rest.iter().take_while(|&&byte| byte == b'=').count();
        let first_newline = written.get(bracket..).and_then(newline).unwrap_or(0);
        text.decode(
            whole.start + bracket + first_newline..whole.end.saturating_sub(bracket),
            |rest| {
                newline(rest)
                    .filter(|&length| rest[..length] != *b"\n")
                    .map(|length| (Piece::Byte(b'\n'), length))
            },
        );
    } else {
        text.decode(whole.start + 1..whole.end.saturating_sub(1), escape);
    }
    text.finish()
}

fn newline(text: &[u8]) -> Option<usize> {
    if text.starts_with(b"\n\r") { Some(2) } else { line_break(text) }
}

fn escape(text: &[u8]) -> Option<(Piece, usize)> {
    let [b'\\', letter, ..] = *text else { return None };
    if let Some(length) = newline(&text[1..]) {
        return Some((Piece::Byte(b'\n'), 1 + length));
    }
    if letter.is_ascii_digit() {
        let (value, count) = digits(&text[1..], 10, 3);
        return Some((u8::try_from(value).map_or(Piece::Unknown, Piece::Byte), 1 + count));
    }
    Some(control_escape(letter).map_or((Piece::Nothing, 1), |byte| (Piece::Byte(byte), 2)))
}
