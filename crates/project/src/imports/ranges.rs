//! The highest version that a requirement allows.

pub type Version = [u32; 3];

const ANY: u32 = u32::MAX;

/// A version as a lock file writes it, less any suffix.
pub fn exact(text: &str) -> Option<Version> {
    let numbers = numbers(text);
    (!numbers.is_empty()).then(|| pad(&numbers, 0))
}

/// `None` where there is no upper bound.
pub fn npm_ceiling(range: &str) -> Option<Version> {
    ceiling(range, ANY)
}

/// PEP 440 and Poetry, where `==5` means 5.0.0 alone.
pub fn python_ceiling(range: &str) -> Option<Version> {
    ceiling(range, 0)
}

/// `unwritten` is what the parts that a plain version leaves out may be.
fn ceiling(range: &str, unwritten: u32) -> Option<Version> {
    let alternatives = range.split("||").map(|alternative| {
        // `1.0 - 2.0`
        let alternative = alternative.rsplit(" - ").next().unwrap_or_default();
        comparisons(alternative)
            .filter_map(|(operator, version)| bound(operator, version, unwritten))
            .min()
    });
    alternatives.collect::<Option<Vec<_>>>()?.into_iter().max()
}

fn comparisons(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_separator = |character: char| character.is_whitespace() || ",()".contains(character);
    std::iter::from_fn(move || {
        let start = text.trim_start_matches(is_separator);
        let (operator, rest) = start.split_at(start.find(|it| !"<>=!~^".contains(it))?);
        let rest = rest.trim_start();
        let (version, rest) = rest.split_at(rest.find(is_separator).unwrap_or(rest.len()));
        text = rest;
        Some((operator, version))
    })
}

fn bound(operator: &str, version: &str, unwritten: u32) -> Option<Version> {
    let numbers = numbers(version);
    let last = numbers.len().checked_sub(1)?;
    let keep = |count: usize| pad(&numbers[..count.min(numbers.len())], ANY);
    Some(match operator {
        "^" => keep(numbers.iter().position(|&number| number != 0).unwrap_or(last) + 1),
        "~" => keep(2),
        "~=" => keep(last.max(1)),
        "<" => {
            let lowered = numbers.iter().rposition(|&number| number != 0)?;
            let mut below = keep(lowered + 1);
            below[lowered] -= 1;
            below
        }
        "" | "=" | "==" | "===" | "<=" if version.ends_with(['*', 'x', 'X']) => keep(3),
        "" | "=" | "==" | "===" | "<=" => pad(&numbers, unwritten),
        _ => return None,
    })
}

/// The leading numbers of `v5.0.1rc1` or `4.x`.
fn numbers(version: &str) -> Vec<u32> {
    let release =
        version.trim_start_matches('v').split(|it: char| !it.is_ascii_digit() && it != '.').next();
    release.unwrap_or_default().split('.').map_while(|part| part.parse().ok()).take(3).collect()
}

fn pad(numbers: &[u32], rest: u32) -> Version {
    std::array::from_fn(|index| numbers.get(index).copied().unwrap_or(rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn npm_ranges() {
        for (range, expected) in [
            ("^4.6.0", Some([4, ANY, ANY])),
            ("^0.3.1", Some([0, 3, ANY])),
            ("~4.6.1", Some([4, 6, ANY])),
            ("4.x", Some([4, ANY, ANY])),
            ("4", Some([4, ANY, ANY])),
            ("5.0.0-beta.1", Some([5, 0, 0])),
            (">= 4.1 < 5.2", Some([5, 1, ANY])),
            ("^3 || ^4", Some([4, ANY, ANY])),
            ("3.0.0 - 4.2", Some([4, 2, ANY])),
            ("^3 || >=4", None),
            ("*", None),
            ("latest", None),
            ("workspace:^", None),
            ("", None),
        ] {
            assert_eq!(npm_ceiling(range), expected, "{range}");
        }
    }

    #[test]
    fn python_ranges() {
        for (range, expected) in [
            ("==5", Some([5, 0, 0])),
            ("==5.0.*", Some([5, 0, ANY])),
            ("~=5.0", Some([5, ANY, ANY])),
            ("~=5.0.1", Some([5, 0, ANY])),
            (" (>=4.5,!=4.5.5,<6.0.0)", Some([5, ANY, ANY])),
            ("<=5.2.1", Some([5, 2, 1])),
            ("==6.0.0b2", Some([6, 0, 0])),
            (">=4", None),
        ] {
            assert_eq!(python_ceiling(range), expected, "{range}");
        }
    }
}
