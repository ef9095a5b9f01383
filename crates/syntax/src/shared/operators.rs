//! Operators and numbers, whose spellings overlap so much that one table serves every language.

use super::make::not;
use crate::ir::{Expr, ExprKind, Operator, Span};

pub fn binary(operator: &str, left: Expr, right: Expr, span: Span) -> Expr {
    let (operator, is_negated) = match operator {
        "+" => return ExprKind::Sum(vec![left, right]).at(span),
        "-" => (Operator::Subtract, false),
        "*" => (Operator::Multiply, false),
        "/" | "//" => (Operator::Divide, false),
        "%" => (Operator::Modulo, false),
        "|" => (Operator::Union, false),
        "==" | "===" | "is" => (Operator::Equal, false),
        "!=" | "!==" | "~=" | "<>" | "is not" => (Operator::Equal, true),
        "<" => (Operator::Less, false),
        ">=" => (Operator::Less, true),
        ">" => (Operator::Greater, false),
        "<=" => (Operator::Greater, true),
        "in" => (Operator::In, false),
        "not in" => (Operator::In, true),
        "&&" | "and" => (Operator::And, false),
        "||" | "or" => (Operator::Or, false),
        "??" => (Operator::Coalesce, false),
        _ => {
            return fold(operator, &left, &right)
                .unwrap_or_else(|| ExprKind::Unknown(vec![left, right]))
                .at(span);
        }
    };
    let result = ExprKind::Binary(operator, Box::new(left), Box::new(right)).at(span);
    if is_negated { not(result) } else { result }
}

/// Works out `1 << iota` and `2 ** 14`, which have no operator in the IR.
fn fold(operator: &str, left: &Expr, right: &Expr) -> Option<ExprKind> {
    let (&ExprKind::Int(left), &ExprKind::Int(right)) = (&left.kind, &right.kind) else {
        return None;
    };
    let right = u32::try_from(right).ok()?;
    let result = match operator {
        "<<" => 2_i64.checked_pow(right).and_then(|factor| left.checked_mul(factor)),
        "**" => left.checked_pow(right),
        _ => return None,
    };
    // Past 32 bits, the languages disagree.
    Some(
        result
            .filter(|&result| i32::try_from(result).is_ok())
            .map_or(ExprKind::Number, ExprKind::Int),
    )
}

pub fn unary(operator: &str, operand: Expr, span: Span) -> Expr {
    let kind = match (operator, &operand.kind) {
        ("!" | "not", _) => ExprKind::Not(Box::new(operand)),
        ("-", ExprKind::Int(value)) => value.checked_neg().map_or(ExprKind::Number, ExprKind::Int),
        ("+", ExprKind::Int(_)) | ("+" | "-", ExprKind::Number) => operand.kind,
        ("-", _) => return binary("-", ExprKind::Int(0).at(span), operand, span),
        _ => ExprKind::Unknown(vec![operand]),
    };
    kind.at(span)
}

/// A numeric literal. Outside Lua, a leading zero makes it octal.
pub fn number(text: &str, zero_means_octal: bool) -> ExprKind {
    let mut text = compact_str::CompactString::from(text.trim_end_matches(['n', 'l', 'L']));
    text.retain(|character| character != '_');
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', b'o' | b'O', ..] => (&text[2..], 8),
        [b'0', b'b' | b'B', ..] => (&text[2..], 2),
        [b'0', ..] if zero_means_octal => (&text[..], 8),
        _ => (&text[..], 10),
    };
    // JavaScript and Lua round integers past 2^53.
    i64::from_str_radix(digits, radix)
        .ok()
        .filter(|&value| value <= 1 << 53)
        .map_or(ExprKind::Number, ExprKind::Int)
}
