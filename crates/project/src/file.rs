//! A checked file as output needs it: its paths, text, lines and columns.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use slotlint_analysis::{Language, SourceFile};

use crate::lines::{LineIndex, Position};
use crate::paths;

/// Only the few files that are shown pay for a path and a line index.
#[derive(Debug)]
pub struct File {
    source: Arc<SourceFile>,
    root: Arc<Path>,
    working_directory: Arc<Path>,
    path: OnceLock<String>,
    lines: OnceLock<LineIndex>,
}

impl File {
    pub fn new(source: Arc<SourceFile>, root: Arc<Path>, working_directory: Arc<Path>) -> File {
        File { source, root, working_directory, path: OnceLock::new(), lines: OnceLock::new() }
    }

    /// Relative to the working directory, with `/`.
    pub fn path(&self) -> &str {
        self.path.get_or_init(|| paths::relative(&self.working_directory, &self.absolute_path()))
    }

    /// Symbolic links are resolved.
    pub fn absolute_path(&self) -> PathBuf {
        paths::absolute(&self.root, &self.source.path)
    }

    pub fn source(&self) -> &SourceFile {
        &self.source
    }

    pub fn language(&self) -> Language {
        self.source.language
    }

    pub fn text(&self) -> &str {
        &self.source.text
    }

    pub fn position(&self, offset: u32) -> Position {
        self.lines().position(self.text(), offset as usize)
    }

    /// The inverse of [`File::position`]. A place past the end of its line is that end.
    pub fn offset(&self, line: usize, utf16_column: usize) -> u32 {
        self.lines().offset(self.text(), line, utf16_column) as u32
    }

    /// Counts from 1.
    pub fn line_of(&self, offset: u32) -> usize {
        self.lines().line_of(offset as usize)
    }

    pub fn line_count(&self) -> usize {
        self.lines().line_count()
    }

    /// The bytes of a line, counted from 1, less its ending. Empty past the last line.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        self.lines().line_range(self.text(), line)
    }

    fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(self.text()))
    }
}
