//! `hot-tag`: a constant tag on keys of which there can be any number.

use slotlint_rules::Rule;

use super::key::SpelledKey;
use crate::Finding;
use crate::eval::{Machine, Origin};

impl Machine<'_> {
    pub(super) fn hot_tag(&self, key: &SpelledKey) -> Option<Finding> {
        let template = key.template();
        let (tag, slot) = (template.tag()?, template.slot()?);
        // A field or setting has one value for a long time; an argument or element has many.
        let varying = key.holes().find(|&hole| match self.holes[hole].origin {
            Origin::Parameter(..) => {
                matches!(self.holes[hole].roots.first(), Some(crate::program::Root::Function(_)))
            }
            Origin::Element(_) | Origin::Fresh(_) => true,
            Origin::Other => false,
        })?;
        let (shown, tag_text) = (self.show(&key.symbols), self.show(&key.symbols[tag.clone()]));
        let message = format!(
            "the constant tag `{{{tag_text}}}` puts every `{shown}` in slot {slot}, on one node"
        );
        let help = format!(
            "if the keys that are used together always share `{}`, tag that instead. Otherwise this is the price of using them together; check that one node can hold and serve them all.",
            self.holes[varying].name
        );
        let at = self.braces_at(key, (tag.start - 1, tag.end));
        let mut finding = Finding {
            keys: vec![self.describe(key)],
            ..Finding::new(Rule::HotTag, at, message, help)
        };
        finding.label(at, format!("always slot {slot}"));
        (self.uninterpolated_tag(key).is_none()).then_some(finding)
    }
}
