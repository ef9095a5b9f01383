//! The tree-sitter grammars, with their names of kinds and fields looked up once.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use tree_sitter::{ParseOptions, ParseState};

use crate::Language;

const LANGUAGES: usize = Language::Lua as usize + 1;

const RECOVERY_TIME: Duration = Duration::from_secs(2);
/// Some fifteen times what sound code needs.
const RECOVERY_TIME_PER_BYTE: Duration = Duration::from_micros(2);

pub struct Grammar {
    language: Language,
    raw: tree_sitter::Language,
    /// By id, then `ERROR`, then the kind of an absent node.
    pub kinds: Vec<Kind>,
    /// By id; 0 is no field.
    pub fields: Vec<Box<str>>,
}

pub struct Kind {
    pub name: Box<str>,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Named,
    /// A keyword or operator.
    Token,
    Error,
    Comment,
    /// Says nothing that the shape of the tree does not.
    Noise,
}

impl Grammar {
    pub fn of(language: Language) -> &'static Grammar {
        static GRAMMARS: [OnceLock<Grammar>; LANGUAGES] = [const { OnceLock::new() }; LANGUAGES];
        GRAMMARS[language as usize].get_or_init(|| Grammar::load(language))
    }

    fn load(language: Language) -> Grammar {
        let raw = tree_sitter::Language::new(match language {
            Language::Python => tree_sitter_python::LANGUAGE,
            Language::JavaScript => tree_sitter_javascript::LANGUAGE,
            Language::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Language::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Language::Go => tree_sitter_go::LANGUAGE,
            Language::Lua => tree_sitter_lua::LANGUAGE,
        });
        let kind = |id| {
            let name = raw.node_kind_for_id(id).unwrap_or_default();
            let role = match name {
                "comment" | "html_comment" => Role::Comment,
                "(" | ")" | "[" | "]" | "{" | "}" | "." | ";" | "\"" | "'" => Role::Noise,
                "line_continuation" | "hash_bang_line" | "jsx_text" | "jsx_closing_element" => {
                    Role::Noise
                }
                // Literals are decoded from their text.
                "string_content" | "string_fragment" | "escape_sequence" => Role::Noise,
                _ if raw.node_kind_is_named(id) => Role::Named,
                _ => Role::Token,
            };
            Kind { name: name.into(), role }
        };
        let mut kinds: Vec<Kind> = (0..raw.node_kind_count() as u16).map(kind).collect();
        kinds.push(Kind { name: "ERROR".into(), role: Role::Error });
        kinds.push(Kind { name: "".into(), role: Role::Noise });
        let field = |id| raw.field_name_for_id(id).unwrap_or_default().into();
        let fields = (0..=raw.field_count() as u16).map(field).collect();
        Grammar { language, raw, kinds, fields }
    }

    /// The node's index in `kinds`. tree-sitter gives errors the highest id there is.
    pub fn kind_of(&self, node: tree_sitter::Node) -> u16 {
        node.kind_id().min(self.absent_kind() - 1)
    }

    pub fn absent_kind(&self) -> u16 {
        self.kinds.len() as u16 - 1
    }

    /// Gives up when it is far too slow, since recovery from errors can take quadratic time.
    pub fn parse(&self, text: &[u8]) -> Option<tree_sitter::Tree> {
        thread_local! {
            static PARSERS: RefCell<[Option<tree_sitter::Parser>; LANGUAGES]> = RefCell::default();
        }
        PARSERS.with_borrow_mut(|parsers| {
            let parser = parsers[self.language as usize].get_or_insert_with(|| {
                let mut parser = tree_sitter::Parser::new();
                parser
                    .set_language(&self.raw)
                    .expect("the linked grammars suit the linked tree-sitter");
                parser
            });
            let (start, allowed) =
                (Instant::now(), RECOVERY_TIME + RECOVERY_TIME_PER_BYTE * text.len() as u32);
            let mut progress = |state: &ParseState| {
                // Sound code must survive a busy machine. Lua's grammar can recover without showing it.
                let patience =
                    if state.has_error() || self.language == Language::Lua { 1 } else { 10 };
                if start.elapsed() > allowed * patience {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            };
            let options = ParseOptions::new().progress_callback(&mut progress);
            // A parse that was given up would otherwise be resumed.
            parser.reset();
            parser.parse_with_options(
                &mut |offset, _| text.get(offset..).unwrap_or_default(),
                None,
                Some(options),
            )
        })
    }
}
