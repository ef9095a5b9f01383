//! slotlint's language server.
