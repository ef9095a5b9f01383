//! A project on disk: its root, settings, files, imports, suppressions and baseline.
