//! Which files could put a brace in a key. Few do, so most callers need not be parsed to rule it out.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;
use slotlint_syntax::Language;

use super::{Program, folder, import_name};
use crate::{FileId, SourceFile, naming};

/// The modules and Go packages that look like they build keys, and have braces to build them with.
pub struct Sources(FxHashSet<String>);

/// A brace in a short string with no spaces, quotes or path in front of it.
static BRACE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?-u)[(=,:+\[\s][a-zA-Z]{0,2}["'`](?:[\w:%$\{\}.~\#|-][\w:%$\{\}./~\#|-]{0,60})?[\{\}]"#,
    )
    .expect("a valid pattern")
});

pub fn has_key_braces(file: &SourceFile) -> bool {
    BRACE.find_iter(&file.text).any(|found| {
        let (opening, body) =
            found.as_str().split_at(found.as_str().find(['"', '\'', '`']).unwrap_or(0));
        let next = file.text.as_bytes().get(found.end()).copied().unwrap_or_default();
        match file.language.family() {
            Language::Python if opening.contains(['f', 'F']) => {
                body.contains("{{") || body.contains("}}") || (body.ends_with('{') && next == b'{')
            }
            Language::Python => {
                !file.text[found.end()..]
                    .lines()
                    .next()
                    .is_some_and(|rest| rest.contains(".format("))
                    || body.contains("{{")
            }
            Language::JavaScript if body.starts_with('`') => {
                body.matches('{').count() > body.matches("${").count()
            }
            _ => !(body.len() == 2 && matches!(next, b'"' | b'\n') && body.starts_with('`')),
        }
    })
}

impl Program<'_> {
    pub(super) fn may_pass_braces(&self, file: FileId) -> bool {
        let Sources(sources) = self.brace_sources.get_or_init(|| {
            let files = self.sources.files.iter().filter(|file| {
                file.signs().says_redis
                    || naming::contains_any(
                        super::stem(&file.path),
                        &["key", "const", "nam", "cache"],
                    )
            });
            let sources = files.filter(|file| file.has_key_braces());
            Sources(
                sources
                    .flat_map(|file| [import_name(file), super::stem(folder(&file.path))])
                    .map(String::from)
                    .collect(),
            )
        });
        let file = self.file(file);
        file.has_key_braces()
            || (file.language == Language::Go && sources.contains(import_name(file)))
            || file.imported_names().iter().any(|name| sources.contains(name.as_str()))
    }
}
