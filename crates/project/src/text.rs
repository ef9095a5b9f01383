//! Reads files as text.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::Path;

use crate::{Error, ProblemKind};

/// Larger source files are machine-made, and their syntax trees take hundreds of megabytes.
pub const SOURCE_SIZE_LIMIT: usize = 4 << 20;

/// For settings, baselines, manifests and lock files.
const DATA_SIZE_LIMIT: usize = 64 << 20;

#[derive(Debug, thiserror::Error)]
pub enum Unusable {
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    #[error("it is larger than {} MiB", .0 >> 20)]
    TooLarge(usize),
    #[error("it is binary, or UTF-16 with no byte order mark")]
    Binary,
    #[error("it is not a regular file")]
    Special,
    #[error("it links to a place outside the project")]
    Outside,
    #[error("it is not Python, JavaScript, TypeScript, Go or Lua")]
    OtherLanguage,
}

impl Unusable {
    pub fn kind(&self) -> ProblemKind {
        match self {
            Unusable::Unreadable(_) => ProblemKind::Unreadable,
            _ => ProblemKind::Skipped,
        }
    }
}

/// The caller knows this to be a regular file: opening a named pipe would block.
pub fn read_source(path: &Path) -> Result<String, Unusable> {
    decode_source(read_bytes(path, SOURCE_SIZE_LIMIT)?)
}

pub fn decode_source(bytes: Vec<u8>) -> Result<String, Unusable> {
    if bytes.len() > SOURCE_SIZE_LIMIT {
        return Err(Unusable::TooLarge(SOURCE_SIZE_LIMIT));
    }
    let text = decode(bytes);
    if is_binary(&text) { Err(Unusable::Binary) } else { Ok(text) }
}

pub fn read_data(path: &Path) -> Result<String, Error> {
    let read = || match path.metadata()?.is_file() {
        true => read_bytes(path, DATA_SIZE_LIMIT).map(decode),
        false => Err(Unusable::Special),
    };
    read().map_err(|error| Error::Read { path: path.to_owned(), reason: error.to_string() })
}

fn read_bytes(path: &Path, limit: usize) -> Result<Vec<u8>, Unusable> {
    let mut file = std::fs::File::open(path)?;
    let size = file.metadata()?.len();
    if size > limit as u64 {
        return Err(Unusable::TooLarge(limit));
    }
    // Reading to the end would cost one more system call a file.
    let mut bytes = vec![0; size as usize];
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn decode(bytes: Vec<u8>) -> String {
    match encoding_rs::UTF_8.decode(&bytes).0 {
        Cow::Borrowed(text) if text.len() == bytes.len() => {
            String::from_utf8(bytes).expect("the decoder borrows only valid UTF-8")
        }
        text => text.into_owned(),
    }
}

pub fn head(text: &str, length: usize) -> &str {
    &text[..text.floor_char_boundary(length)]
}

/// A lone NUL is not enough, as programs put one in strings to separate fields.
fn is_binary(text: &str) -> bool {
    let head = head(text, 4096);
    let is_noise = |&character: &char| character < '\t' || character == char::REPLACEMENT_CHARACTER;
    memchr::memchr(0, head.as_bytes()).is_some()
        && head.chars().filter(is_noise).count() > head.len() / 20
}
