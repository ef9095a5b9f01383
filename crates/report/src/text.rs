//! Keeps text from the checked code as text, whatever it is shown in.

use std::borrow::Cow;
use std::fmt::Write;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// Spells out the characters that a terminal would act on, line breaks included.
pub fn visible(text: &str) -> Cow<'_, str> {
    if !text.contains(is_control) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::new();
    text.chars().for_each(|character| push_visible(&mut shown, character));
    Cow::Owned(shown)
}

pub(crate) fn push_visible(shown: &mut String, character: char) {
    match character {
        '\n' | '\r' | '\t' => shown.extend(character.escape_default()),
        _ if !is_control(character) => shown.push(character),
        _ if character.is_ascii() => _ = write!(shown, "\\x{:02x}", character as u8),
        _ => shown.extend(character.escape_unicode()),
    }
}

/// Includes Unicode's line separators, and the marks that reorder the text around them.
fn is_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// A [`visible`] line short enough to read, however long the key in it is.
pub fn one_line(text: &str) -> Cow<'_, str> {
    const MAX_CHARACTERS: usize = 600;
    match text.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => Cow::Owned(format!("{}…", visible(&text[..end]))),
        None => visible(text),
    }
}

/// Applies [`one_line`] to each line.
pub fn lines(text: &str) -> String {
    text.lines().map(one_line).collect::<Vec<_>>().join("\n")
}

/// A path with `/` between its parts, as the path of a URI.
pub fn uri_path(path: &str) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    utf8_percent_encode(path, ESCAPED).to_string()
}

/// A number with its noun, such as `1 file` or `2 files`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_are_spelled_out_and_other_text_is_kept() {
        assert_eq!(visible("é\x1b[2J\n\u{9b}\u{202e}\\"), r"é\x1b[2J\n\u{9b}\u{202e}\");
    }

    #[test]
    fn a_long_line_is_cut_between_characters() {
        assert_eq!(one_line(&"é".repeat(5000)), "é".repeat(600) + "…");
    }
}
