//! What a method does with its arguments.

/// A method's description, as written in the client tables and in a project's settings.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(transparent)]
pub struct Signature(pub String);
