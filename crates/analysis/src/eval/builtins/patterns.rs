//! Regular expressions. Only two uses are understood: testing for a tag, and tidying white space.

use super::text::text_from;
use crate::Location;
use crate::eval::{Call, Item, Machine, Value};

impl<'a> Machine<'a> {
    /// The source of a JavaScript literal, or of the call that compiles a pattern.
    fn pattern_of(&mut self, item: &Item) -> Option<&'a str> {
        let written = self.source(item.at);
        if written.starts_with('/') {
            return Some(written);
        }
        let at = self.made_at(&item.value)?;
        Some(self.source(at)).filter(|made| {
            ["/", "re.compile(", "regexp.MustCompile("].iter().any(|start| made.starts_with(start))
        })
    }

    /// Whether a text is tested against a pattern that looks for a brace.
    pub(in crate::eval) fn test_for_tag(&mut self, receiver: &Value, call: &Call) -> Option<Value> {
        if !matches!(call.name.as_str(), "test" | "search" | "match" | "MatchString") {
            return None;
        }
        let receiver = Item::new(receiver.clone(), call.receiver?);
        let (pattern, subject) = match (call.name.as_str(), self.pattern_of(&receiver)) {
            (_, Some(pattern)) => (pattern, call.arg(0)?.clone()),
            ("search" | "match", None) if self.source(receiver.at) == "re" => {
                (self.source(call.arg(0)?.at), call.arg(1)?.clone())
            }
            ("match", None) => (self.pattern_of(call.arg(0)?)?, receiver),
            _ => return None,
        };
        if !(pattern.contains("\\{") || pattern.contains("{.")) {
            return None;
        }
        self.may_have_braces(&subject.value, subject.at);
        let text = self.constant(&subject.value, subject.at)?;
        if text.contains('{') {
            (call.name == "test" || call.name == "MatchString").then(|| Value::bool(true))
        } else {
            Some(Value::Null)
        }
    }

    /// `text.replace(/\s+/g, "_")`, which leaves a text with no white space as it is.
    pub(super) fn replace_spaces(
        &mut self,
        text: &Value,
        pattern: &Item,
        at: Location,
    ) -> Option<Value> {
        let pattern = self.pattern_of(pattern)?.trim_end_matches(char::is_alphabetic);
        let is_about_spaces = pattern
            .replace("\\s", "")
            .replace("\\n", "")
            .bytes()
            .all(|byte| b"/+*^$|[] ".contains(&byte));
        is_about_spaces.then(|| {
            self.respell(text, at, |machine, mut glyphs| {
                for glyph in &mut glyphs {
                    if let Some(hole) = glyph.symbol.hole() {
                        glyph.symbol =
                            machine.rendered_symbol(crate::eval::HoleId(hole.id), pattern);
                    }
                }
                // A key's own spaces would change, whereas a script's make no difference.
                let is_script = glyphs.iter().any(|glyph| glyph.byte() == Some(b'('));
                if is_script || glyphs.iter().all(|glyph| glyph.byte() != Some(b' ')) {
                    text_from(glyphs, at)
                } else {
                    machine.lost(at)
                }
            })
        })
    }
}
