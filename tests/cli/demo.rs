//! The demo application shows its four faults, and its correct code stays silent.

use std::path::Path;

use crate::support::{Run, slotlint};

#[test]
fn the_demo_has_a_finding_of_each_kind_that_it_is_there_to_show() {
    let demo = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/demo");
    let run = Run::of(&mut slotlint(&demo, &["check", "--format=json"]), "");
    let expected = [
        "checkout/cart.py:14 cross-slot",
        "checkout/orders.py:14 uninterpolated-tag",
        "inventory/stock.go:28 undeclared-script-key",
        "storefront/src/sessions.ts:12 cross-slot",
    ];
    assert_eq!(run.findings(), expected);
    run.says("0 doubtful, 0 unknown");
}
