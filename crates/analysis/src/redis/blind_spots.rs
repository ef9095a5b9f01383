//! Clients that are handed to code outside the project.

use crate::eval::{Call, HoleId, Machine, Shape, Value};
use crate::{BlindSpot, naming};

impl Machine<'_> {
    pub fn note_blind_spot(&mut self, callee: HoleId, call: &Call) {
        let is_library = self.holes[callee].foreign.as_ref().is_some_and(|path| {
            !naming::contains_any(
                path,
                &["parseurl", "log", "fmt.", "typing", "reflect", "error", "exception"],
            )
        });
        if !(self.program.settings.inventory && self.is_observing() && is_library) {
            return;
        }
        for arg in &call.args {
            let text = self.source(arg.item.at);
            let value = self.any_one(&arg.item.value, arg.item.at);
            let options = if let Value::Map(_) = value {
                self.entries(&value, arg.item.at)
            } else {
                Vec::new()
            };
            let is_client =
                |value: &Value| matches!(value, Value::Client(client) if !client.is_exempt);
            if is_client(&value)
                || matches!(value, Value::Hole(hole) if naming::names_client(text) || self.shapes_of(hole).iter().any(|shape| matches!(shape, Shape::Export(..))))
                || options.iter().any(|(_, option)| is_client(&self.any_one(option, call.at)))
            {
                let callee = self
                    .source(call.at)
                    .split('(')
                    .next()
                    .unwrap_or_default()
                    .split_whitespace()
                    .collect::<Vec<_>>()
                    .join(" ");
                return self.redis.blind_spots.push(BlindSpot { at: call.at, callee });
            }
        }
    }
}
