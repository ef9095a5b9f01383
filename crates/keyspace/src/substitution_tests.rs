//! What is said of random templates must hold of the keys made by filling their holes.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::{
    BraceFault, Hole, HoleKind, Symbol, Template, Verdict, brace_faults, judge_pair, slot_of,
    tag_range,
};

const KINDS: [HoleKind; 6] = {
    use HoleKind::*;
    [Plain, Plain, Unseen, Unseen, Unfollowed, Lost]
};

type Values = [String; KINDS.len()];

fn random_symbol(rng: &mut Rng) -> Symbol {
    if rng.u8(..3) > 0 {
        return Symbol::Byte(*rng.choice(b"{{}}ab:").unwrap());
    }
    let id = rng.usize(..KINDS.len());
    Symbol::Hole(Hole { id: id as u32, kind: KINDS[id] })
}

fn random_template(rng: &mut Rng) -> Vec<Symbol> {
    (0..rng.usize(1..9)).map(|_| random_symbol(rng)).collect()
}

/// Unrelated templates would almost all be split.
fn near_miss(rng: &mut Rng, template: &[Symbol]) -> Vec<Symbol> {
    let mut other = template.to_vec();
    let at = rng.usize(..other.len());
    match rng.u8(..4) {
        0 => other[at] = random_symbol(rng),
        1 => other.insert(at, random_symbol(rng)),
        2 => other.swap(at, rng.usize(..template.len())),
        _ => other = [&Symbol::of(b"{"), template, &Symbol::of(b"}:")].concat(),
    }
    other
}

fn brace_free_values(rng: &mut Rng) -> Values {
    KINDS.map(|_| (0..rng.usize(4..12)).map(|_| rng.alphanumeric()).collect())
}

fn fill(template: &[Symbol], values: &Values) -> Vec<u8> {
    let bytes = |symbol: &Symbol| match *symbol {
        Symbol::Byte(byte) => vec![byte],
        Symbol::Hole(hole) => values[hole.id as usize].clone().into_bytes(),
    };
    template.iter().flat_map(bytes).collect()
}

fn judge(a: &[Symbol], b: &[Symbol]) -> Verdict {
    judge_pair(Template::new(a), Template::new(b), &|_, _| false)
}

#[test]
fn verdicts_hold_for_brace_free_values() {
    const TRIALS: usize = 6;
    let mut rng = Rng::with_seed(1);
    let mut counts = BTreeMap::<Verdict, usize>::new();
    for _ in 0..10_000 {
        let a = random_template(&mut rng);
        let b = near_miss(&mut rng, &a);
        let verdict = judge(&a, &b);
        assert_eq!(verdict, judge(&b, &a), "{a:?} {b:?}");
        *counts.entry(verdict).or_default() += 1;

        let trials = (0..TRIALS).map(|_| brace_free_values(&mut rng));
        let shared = trials.filter(|it| slot_of(&fill(&a, it)) == slot_of(&fill(&b, it))).count();
        match verdict {
            Verdict::Same => assert_eq!(shared, TRIALS, "{a:?} {b:?}"),
            // Two keys share a slot by chance once in 16,384 times.
            Verdict::Split | Verdict::Doubtful => assert!(shared <= 1, "{verdict:?} {a:?} {b:?}"),
            Verdict::Unknown => {}
        }
    }
    assert!(counts.len() == 4 && counts.values().all(|&count| count > 200), "{counts:?}");
}

#[test]
fn keys_that_a_shared_prefix_could_tag_are_never_split() {
    let mut rng = Rng::with_seed(2);
    let prefix = [Symbol::Hole(Hole { id: 2, kind: KINDS[2] })];
    let mut tried = 0;
    for _ in 0..2_000 {
        let [a, b] = [(); 2].map(|()| [&prefix[..], &random_template(&mut rng)].concat());
        if [&a, &b].iter().all(|key| Template::new(key).tag().is_none()) {
            let mut values = brace_free_values(&mut rng);
            values[2] = "{shop}".into();
            assert_eq!(slot_of(&fill(&a, &values)), slot_of(&fill(&b, &values)));
            assert_ne!(judge(&a, &b), Verdict::Split, "{a:?} {b:?}");
            tried += 1;
        }
    }
    assert!(tried > 500);
}

#[test]
fn brace_faults_describe_what_is_really_hashed() {
    let mut rng = Rng::with_seed(3);
    let mut counts = [0; 4];
    for _ in 0..20_000 {
        let template = [random_template(&mut rng), random_template(&mut rng)].concat();
        let values = brace_free_values(&mut rng);
        let key = fill(&template, &values);
        let tag = tag_range(&key).map(|tag| &key[tag]);
        let from_brace = &key[key.iter().take_while(|&&byte| byte != b'{').count()..];
        let inside = |(open, close): (usize, usize)| fill(&template[open + 1..close], &values);

        let faults = brace_faults(&template);
        for fault in &faults {
            let (kind, holds) = match *fault {
                BraceFault::Empty { .. } => (0, tag.is_none() && from_brace.starts_with(b"{}")),
                BraceFault::Unclosed { .. } => {
                    (1, !from_brace.is_empty() && !from_brace.contains(&b'}'))
                }
                BraceFault::Doubled { .. } => (2, tag.is_some_and(|tag| tag.starts_with(b"{"))),
                BraceFault::Ignored { tag: first, ignored } => {
                    (3, tag == Some(&inside(first)) && tag != Some(&inside(ignored)))
                }
            };
            assert!(holds, "{fault:?} in {template:?}");
            counts[kind] += 1;
        }
        let may_hide_a_brace =
            |hole: Hole| matches!(hole.kind, HoleKind::Unfollowed | HoleKind::Lost);
        let is_clear = !template.iter().filter_map(|symbol| symbol.hole()).any(may_hide_a_brace);
        if is_clear && tag.is_none() && !from_brace.is_empty() {
            assert!(!faults.is_empty(), "no fault in {template:?}");
        }
    }
    assert!(counts.iter().all(|&count| count > 100), "{counts:?}");
}
