//! What makes a finding the same one after the lines around it have moved.

use serde::{Deserialize, Serialize};
use slotlint_analysis::Finding;

use crate::File;

/// Enough to tell calls apart, while an edit deep in a long callback changes nothing.
const CODE_LENGTH: usize = 100;

const HASH: crc::Crc<u64> = crc::Crc::<u64>::new(&crc::CRC_64_XZ);

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Identity {
    pub path: String,
    pub rule: String,
    pub code: String,
    pub keys: Vec<String>,
}

impl Identity {
    pub fn of(finding: &Finding, file: &File, path: String) -> Identity {
        let mut keys: Vec<String> = finding.keys.iter().map(|key| key.template.clone()).collect();
        keys.sort();
        keys.dedup();
        let code = one_line(file.text().get(finding.at.span.range()).unwrap_or_default());
        Identity { path, rule: finding.rule.name().to_owned(), code, keys }
    }

    /// The same on every platform and in every release.
    pub fn hash(&self, occurrence: usize) -> u64 {
        let mut digest = HASH.digest();
        for part in [&self.path, &self.rule, &self.code].into_iter().chain(&self.keys) {
            digest.update(part.as_bytes());
            digest.update(&[0xFF]);
        }
        digest.update(&(occurrence as u64).to_le_bytes());
        digest.finalize()
    }
}

/// The start of some code, less what a formatter may change: spacing, quotes and final commas.
pub fn one_line(code: &str) -> String {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let mut line = String::new();
    let mut after_space = false;
    for character in code.chars() {
        if character.is_whitespace() {
            after_space = true;
            continue;
        }
        if line.ends_with(',') && matches!(character, ')' | ']' | '}') {
            line.pop();
        } else if line.len() >= CODE_LENGTH {
            break;
        } else if line.ends_with(',')
            || (after_space && is_word(character) && line.ends_with(is_word))
        {
            line.push(' ');
        }
        line.push(if character == '"' { '\'' } else { character });
        after_space = false;
    }
    line
}

#[cfg(test)]
mod tests {
    use super::one_line;

    #[test]
    fn formatting_does_not_change_the_code() {
        let wrapped = "await r\r\n  .mget(\r\n\t\"a\",\r\n\t\"b\",\r\n)";
        assert_eq!(one_line(wrapped), "await r.mget('a', 'b')");
        assert_eq!(one_line("await  r.mget( 'a','b' )"), one_line(wrapped));
    }
}
