//! What the front ends have in common.

mod builder;
mod control;
mod front_end;
mod make;
mod operators;
mod text;
mod types;

pub use builder::{Builder, Shared};
pub use control::{Case, MAX_NESTED_ARMS, any_of, every_one_of};
pub use front_end::FrontEnd;
pub use make::*;
pub use operators::{binary, number, unary};
pub use text::{Piece, TextBuilder, control_escape, digits, hex_escape, line_break};
pub use types::{list_of, map_of, union};
