//! Gives tree-sitter mimalloc, which makes parsing about a tenth faster.

use std::sync::Once;

use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};

/// Must be called before tree-sitter allocates anything.
#[expect(unsafe_code)]
pub fn install() {
    static INSTALLED: Once = Once::new();
    let allocator = tree_sitter::Allocator {
        malloc: mi_malloc,
        calloc: mi_calloc,
        realloc: mi_realloc,
        free: mi_free,
    };
    // SAFETY: every use of tree-sitter is under `lower`, which waits for this first, so nothing
    // from the old allocator is ever freed by the new.
    INSTALLED.call_once(|| unsafe { tree_sitter::set_allocator(Some(allocator)) });
}
