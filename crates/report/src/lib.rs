//! slotlint's output formats.
