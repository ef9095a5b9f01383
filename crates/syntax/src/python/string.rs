//! String and bytes literals.

use super::Python;
use crate::ir::{ExprKind, Name};
use crate::shared::{
    FrontEnd, Piece, TextBuilder, after, control_escape, digits, evaluate, hex_escape, line_break,
};
use crate::tree::Node;

#[derive(Clone, Copy, Default)]
struct Prefix {
    is_raw: bool,
    is_bytes: bool,
    interpolates: bool,
}

impl Python {
    /// A `string` or a `concatenated_string`.
    pub(super) fn string(&mut self, node: Node) -> ExprKind {
        let mut text = TextBuilder::new(node.source());
        if node.kind() == "string" {
            self.literal(node, &mut text);
        } else {
            node.children().for_each(|literal| self.literal(literal, &mut text));
        }
        text.finish()
    }

    fn literal(&mut self, node: Node, text: &mut TextBuilder) {
        let opening = node.first().text();
        let has = |letters: &[char]| opening.contains(letters);
        let prefix = Prefix {
            is_raw: has(&['r', 'R']),
            is_bytes: has(&['b', 'B']),
            interpolates: has(&['f', 'F', 't', 'T']),
        };
        let whole = node.span().range();
        let mut from = whole.start + opening.len();
        for field in node.children().filter(|child| child.kind() == "interpolation") {
            text.decode(from..field.span().range().start, |rest| prefix.special(rest));
            self.interpolation(field, text);
            from = field.span().range().end;
        }
        // The closing token may also cover backslashes at the end of a raw string.
        let quotes = opening.trim_start_matches(char::is_alphabetic).len();
        text.decode(from..whole.end.saturating_sub(quotes), |rest| prefix.special(rest));
    }

    fn interpolation(&mut self, node: Node, text: &mut TextBuilder) {
        let (mut shown, conversion, spec) =
            (node.get("expression"), node.find("type_conversion"), node.find("format_specifier"));
        let whole = node.span().range();
        let mut format_start =
            conversion.or(spec).map_or(whole.end - 1, |format| format.span().range().start);
        // The grammar reads the format in `{x:=10}` as an assignment.
        if shown.kind() == "named_expression" {
            format_start = shown
                .parts()
                .find(|part| part.kind() == ":=")
                .unwrap_or(shown)
                .span()
                .range()
                .start;
            shown = shown.get("name");
        }
        let mut format = node.source().get(format_start..whole.end - 1).unwrap_or_default();
        if node.has_token("=") {
            text.decode(whole.start + 1..format_start, |rest| {
                Prefix { is_raw: true, ..Prefix::default() }.special(rest)
            });
            format = if format.is_empty() { "!r" } else { format };
        }
        let nested =
            spec.into_iter().flat_map(Node::children).filter(|field| field.contains_kind("call"));
        let nested = nested.map(|field| evaluate(self.expr(field))).collect();
        let changes_nothing =
            matches!(format.trim_end(), "!s" | "!s:") || matches!(format, ":" | ":s");
        text.value(
            after(nested, self.expr(shown)),
            if changes_nothing { Name::default() } else { format.into() },
        );
    }
}

impl Prefix {
    fn special(self, text: &[u8]) -> Option<(Piece, usize)> {
        match *text {
            [b'\r', ..] => Some((Piece::Byte(b'\n'), line_break(text)?)),
            [brace @ (b'{' | b'}'), next, ..] if self.interpolates && next == brace => {
                Some((Piece::Byte(brace), 2))
            }
            [b'\\', letter, ..] if !self.is_raw => self.escape(letter, text),
            _ => None,
        }
    }

    fn escape(self, letter: u8, text: &[u8]) -> Option<(Piece, usize)> {
        let numbered =
            |value| if self.is_bytes { Piece::Byte(value as u8) } else { Piece::CodePoint(value) };
        Some(match letter {
            b'\r' | b'\n' => (Piece::Nothing, 1 + line_break(&text[1..])?),
            b'0'..=b'7' => {
                let (value, count) = digits(&text[1..], 8, 3);
                (numbered(value), 1 + count)
            }
            b'x' => hex_escape(text, 2, numbered),
            b'u' if !self.is_bytes => hex_escape(text, 4, numbered),
            b'U' if !self.is_bytes => hex_escape(text, 8, numbered),
            b'N' if !self.is_bytes => {
                (Piece::Unknown, memchr::memchr(b'}', text).map_or(text.len(), |end| end + 1))
            }
            _ => (Piece::Byte(control_escape(letter)?), 2),
        })
    }
}
