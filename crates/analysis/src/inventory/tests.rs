use slotlint_keyspace::tag_range;

use super::*;
use crate::Verdict::{Doubtful, Same, Split, Unknown};
use crate::{FileId, Span};

fn place(file: u32) -> Location {
    Location { file: FileId(file), span: Span::default() }
}

/// Holes are written `<name>`, and are the same value when their names are equal.
fn key(template: &str) -> Key {
    let pieces = template.split(['<', '>']).enumerate().filter(|(_, piece)| !piece.is_empty());
    let parts = pieces.map(|(index, piece)| match index % 2 {
        0 => KeyPart::Text(piece.to_owned()),
        _ => {
            let id = piece.bytes().fold(0_u32, |id, byte| id.wrapping_mul(31) ^ u32::from(byte));
            KeyPart::Hole { name: piece.to_owned(), id }
        }
    });
    let tag = tag_range(template.as_bytes()).map(|tag| template[tag].to_owned());
    let slot = (!tag.as_deref().unwrap_or(template).contains('<')).then_some(0);
    Key { template: template.to_owned(), parts: parts.collect(), tag, slot, built_at: place(0) }
}

fn group(verdict: Verdict, keys: &str) -> Group {
    let keys = keys.split(' ').map(key).collect();
    Group { at: place(0), operation: "MGET".to_owned(), verdict, keys, unseen: None }
}

fn inventory(groups: &[(Verdict, &str)], patterns: &[&str]) -> Inventory {
    let groups: Vec<Group> = groups.iter().map(|&(verdict, keys)| group(verdict, keys)).collect();
    let scan = |glob| KeyUse {
        at: place(0),
        command: "SCAN".to_owned(),
        key: key(glob),
        is_pattern: true,
    };
    Inventory::new(&groups, &patterns.iter().copied().map(scan).collect::<Vec<_>>())
}

/// The kind of tag, the new spellings and the groups left to split, of the only family.
fn propose(groups: &[(Verdict, &str)]) -> (TagKind, String, Vec<usize>) {
    let [family] = <[Family; 1]>::try_from(inventory(groups, &[]).families).unwrap();
    let proposal = family.proposal.unwrap();
    let renames: Vec<&str> = proposal.renames.iter().map(|rename| rename.to.as_str()).collect();
    (proposal.kind, renames.join(" "), proposal.groups_to_split)
}

#[test]
fn a_shared_key_joins_groups_whatever_its_value_is_called() {
    assert_eq!(
        propose(&[(Split, "cart:<id> user:<id>:name"), (Split, "user:<who>:name wish:<who>")]),
        (TagKind::Owner, "cart:{<id>} user:{<id>}:name wish:{<who>}".to_owned(), vec![])
    );
}

#[test]
fn keys_with_no_word_are_alike_only_by_their_builder() {
    let mut groups = [group(Unknown, "<key> {a}"), group(Unknown, "<key> {b}")];
    assert_eq!(Inventory::new(&groups, &[]).families.len(), 1);
    groups[1].keys[0].built_at = place(1);
    assert_eq!(Inventory::new(&groups, &[]).families.len(), 2);
}

#[test]
fn an_owner_is_preferred_to_a_date_or_a_prefix() {
    let (kind, renames, _) =
        propose(&[(Doubtful, "<prefix>:<day>:a:<tenantID> <prefix>:<day>:b:<tenantID>")]);
    assert_eq!(kind, TagKind::Owner);
    assert_eq!(renames, "<prefix>:<day>:a:{<tenantID>} <prefix>:<day>:b:{<tenantID>}");
    assert_eq!(propose(&[(Split, "a:<user.job_id> b:<user.job_id>")]).0, TagKind::Transient);
}

#[test]
fn the_word_before_a_value_speaks_only_for_a_vague_name() {
    assert_eq!(propose(&[(Split, "job:<id>:a job:<id>:b")]).0, TagKind::Transient);
    assert_eq!(propose(&[(Split, "month:<walker> year:<walker>")]).0, TagKind::Value);
}

#[test]
fn a_value_that_varies_within_the_operation_is_not_the_tag() {
    assert_eq!(
        propose(&[(Split, "seen:<user1>:<day> seen:<user2>:<day>")]),
        (TagKind::Transient, "seen:<user1>:{<day>}".to_owned(), vec![])
    );
}

#[test]
fn an_existing_tag_is_kept() {
    let groups =
        [(Same, "{user:<id>}:a {user:<id>}:b"), (Split, "{user:<id>}:a user:<id>:c d:<id>")];
    assert_eq!(propose(&groups).1, "d:{user:<id>} {user:<id>}:c");
}

#[test]
fn a_loop_over_owners_is_left_to_split_while_the_rest_is_mended() {
    let groups = [(Split, "user:<a>:x user:<a>:y"), (Split, "user:<a>:x user:<b>:x")];
    assert_eq!(propose(&groups), (TagKind::Owner, "user:{<a>}:x user:{<a>}:y".to_owned(), vec![1]));
}

#[test]
fn a_sound_group_is_never_broken() {
    let groups = [(Same, "{jobs}:<id> {jobs}:all"), (Split, "{jobs}:<id> log:<id>")];
    assert_eq!(propose(&groups), (TagKind::Constant, "{jobs}:log:<id>".to_owned(), vec![1]));
}

#[test]
fn without_a_shared_value_the_tag_is_a_constant() {
    assert_eq!(
        propose(&[(Split, "balance:{<from>} balance:{<to>}")]),
        (TagKind::Constant, "{balance}:<from>".to_owned(), vec![0])
    );
    assert_eq!(
        propose(&[(Split, "hits:stats stats:misses")]),
        (TagKind::Fixed, "hits:{stats} {stats}:misses".to_owned(), vec![])
    );
}

#[test]
fn only_faults_get_a_proposal() {
    let inventory = inventory(&[(Same, "{a}:1 {a}:2"), (Unknown, "<key> {b}")], &[]);
    let families = inventory.families.iter();
    let verdicts: Vec<_> = families.map(|it| (it.verdict, it.proposal.is_some())).collect();
    assert_eq!(verdicts, [(Unknown, false), (Same, false)]);
}

#[test]
fn patterns_that_would_miss_the_new_keys_are_named() {
    let patterns = ["user:<id>:*", "user:*:cart", "user:[0-9]*", "order:<id>:*", "user:?:cart"];
    let inventory = inventory(&[(Split, "user:<id>:cart user:<id>:name")], &patterns);
    let broken = &inventory.families[0].proposal.as_ref().unwrap().broken_patterns;
    let broken = broken.iter().map(|broken| {
        (inventory.patterns[broken.pattern].key.template.as_str(), broken.replacement.as_deref())
    });
    assert_eq!(
        broken.collect::<Vec<_>>(),
        [
            ("user:<id>:*", Some("user:{<id>}:*")),
            ("user:?:cart", Some("user:{?}:cart")),
            ("user:[0-9]*", None),
        ]
    );
}

#[test]
fn a_pattern_that_also_finds_other_keys_is_still_needed() {
    let is_still_needed = |other| {
        let groups = [(Split, "user:<id>:cart user:<id>:name"), (Same, other)];
        let inventory = inventory(&groups, &["user:<id>:*"]);
        inventory.families[0].proposal.as_ref().unwrap().broken_patterns[0].is_still_needed
    };
    assert!(is_still_needed("user:<id>:session"));
    assert!(!is_still_needed("order:<id>"));
    assert!(!is_still_needed("user:<id>:<*>"));
}
