//! Damaged source must lower to something, with every span inside the text.

use crate::lower;

const SPLINTERS: &[&str] = &[
    "", "\\", "\"", "'", "`", "\"\"\"", "f\"", "{", "}", "${", "(", ")", "[", "]", "[[", "]]", "*",
    "é", "\r\n", "\n", "\\u", "\\x", "\\N{", ":=", "=", ",", ".", ":", "!", "<", "\u{FFFD}", "\0",
    " else ",
];

#[test]
fn mutated_source_lowers_with_valid_spans() {
    let cases = super::cases();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3_000 {
        let (language, source, _) = &cases[random.usize(..cases.len())];
        let mut source = source.clone();
        for _ in 0..random.usize(1..5) {
            let start = source.floor_char_boundary(random.usize(..=source.len()));
            let end = source.floor_char_boundary(start + random.usize(..4));
            source.replace_range(start..end, SPLINTERS[random.usize(..SPLINTERS.len())]);
        }
        let module = std::panic::catch_unwind(|| lower(*language, &source).unwrap());
        let module = module.unwrap_or_else(|_| panic!("{language:?}: {source:?}"));
        // The derived `Debug` reaches every span, where a visitor could miss a kind of node.
        for span in format!("{module:?}").split("Span { start: ").skip(1) {
            let mut offsets = span.split([',', ' ']).filter_map(|word| word.parse::<usize>().ok());
            let range = offsets.next().unwrap()..offsets.next().unwrap();
            assert!(source.get(range.clone()).is_some(), "{range:?} in {language:?}: {source:?}");
        }
    }
}
