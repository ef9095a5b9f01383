//! Each rule's page: the one explanation behind `slotlint explain` and SARIF help.
//!
//! A page is Markdown: a title, a one-line summary, sections of prose, and then a section for each
//! language that holds a faulty file and its fixed form.

use crate::Rule;

const FIRST_EXAMPLE_HEADING: &str = "\n## Python\n";

#[derive(Clone, Copy, Debug)]
pub struct Page {
    pub markdown: &'static str,
}

/// A complete source file with the fault, and the same file without it.
#[derive(Clone, Copy, Debug)]
pub struct Example {
    /// The name on the code fence, such as `python`.
    pub language: &'static str,
    pub faulty: &'static str,
    pub fixed: &'static str,
}

impl Rule {
    pub fn page(self) -> Page {
        let markdown = match self {
            Rule::CrossSlot => include_str!("../pages/cross-slot.md"),
            Rule::PossibleCrossSlot => include_str!("../pages/possible-cross-slot.md"),
            Rule::EmptyTag => include_str!("../pages/empty-tag.md"),
            Rule::UnclosedTag => include_str!("../pages/unclosed-tag.md"),
            Rule::IgnoredTag => include_str!("../pages/ignored-tag.md"),
            Rule::UninterpolatedTag => include_str!("../pages/uninterpolated-tag.md"),
            Rule::UndeclaredScriptKey => include_str!("../pages/undeclared-script-key.md"),
            Rule::UnsupportedInCluster => include_str!("../pages/unsupported-in-cluster.md"),
            Rule::HotTag => include_str!("../pages/hot-tag.md"),
            Rule::UnusedSuppression => include_str!("../pages/unused-suppression.md"),
            Rule::UnknownKeys => include_str!("../pages/unknown-keys.md"),
        };
        Page { markdown }
    }
}

impl Page {
    /// One sentence of plain text.
    pub fn summary(self) -> &'static str {
        self.markdown.lines().nth(2).unwrap_or_default()
    }

    /// The page without its examples.
    pub fn prose(self) -> &'static str {
        self.markdown.split(FIRST_EXAMPLE_HEADING).next().unwrap_or_default()
    }

    /// The "Why it matters" section, on one line.
    pub fn rationale(self) -> String {
        let section =
            self.markdown.split("\n## ").find_map(|text| text.strip_prefix("Why it matters"));
        section.unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub fn examples(self) -> Vec<Example> {
        let fenced = self.markdown.split("```").skip(1).step_by(2);
        let blocks: Vec<_> = fenced.filter_map(|block| block.split_once('\n')).collect();
        let (pairs, _) = blocks.as_chunks();
        let example =
            |&[(language, faulty), (_, fixed)]: &[_; 2]| Example { language, faulty, fixed };
        pairs.iter().map(example).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_page_has_its_parts() {
        for rule in Rule::ALL {
            let page = rule.page();
            assert!(page.markdown.starts_with(&format!("# {}\n\n", rule.name())));
            assert!(page.summary().ends_with('.'), "{rule:?}");
            assert!(page.prose().contains("## How to fix it") && !page.prose().contains("```"));
            // GitHub code scanning takes descriptions of up to 1,024 characters.
            assert!((1..=1024).contains(&page.rationale().len()), "{rule:?}");
            let languages: Vec<_> = page.examples().iter().map(|it| it.language).collect();
            assert_eq!(languages, ["python", "ts", "go"], "{rule:?}");
        }
    }
}
