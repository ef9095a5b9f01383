//! The fixtures, mangled at random, as half-typed code is. None may make the analysis panic.

use std::fs;

use fastrand::Rng;
use regex::Regex;

use crate::programs::{children, files, fixtures, name_in};
use crate::support::Scratch;

const MUTANTS_OF_EACH: usize = 2;

/// Deletes, swaps or copies some of the pieces that `cut` finds.
fn mutate(rng: &mut Rng, text: &str, cut: &Regex) -> String {
    let mut pieces: Vec<_> = cut.find_iter(text).map(|piece| piece.as_str()).collect();
    for _ in 0..rng.usize(1..5).min(pieces.len()) {
        let (here, there) = (rng.usize(..pieces.len()), rng.usize(..pieces.len()));
        match rng.u8(..4) {
            0 => pieces[here] = "",
            1 => pieces.swap(here, there),
            2 => pieces[here] = pieces[there],
            _ => pieces.insert(here, pieces[there]),
        }
    }
    pieces.concat()
}

#[test]
fn no_mutant_makes_check_or_keys_fail() {
    let lines_or_tokens = [r".*\n", r"\w+|\s+|."].map(|pattern| Regex::new(pattern).unwrap());
    let mut rng = Rng::with_seed(1);
    let scratch = Scratch::with(&[]);
    for (number, project) in fixtures("cases").iter().flat_map(|case| children(case)).enumerate() {
        for copy in 0..MUTANTS_OF_EACH {
            for file in files(&project) {
                let cut = rng.choice(&lines_or_tokens).unwrap();
                let mutant = mutate(&mut rng, &fs::read_to_string(&file).unwrap(), cut);
                scratch.write(&format!("{number}-{copy}/{}", name_in(&project, &file)), mutant);
            }
            scratch.write(&format!("{number}-{copy}/slotlint.toml"), "");
        }
    }
    for (command, code) in [("check", 1), ("keys", 0)] {
        let run = scratch.run(&[command]);
        assert_eq!(run.code, code, "{}", run.stderr);
    }
}
