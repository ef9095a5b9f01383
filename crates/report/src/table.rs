//! What the commands that list things, `slot` and `keys`, have in common.

use crate::text::visible;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum TableFormat {
    /// Tables and advice
    #[default]
    Human,
    /// One JSON object
    Json,
    /// One table, safe to open in a spreadsheet
    Csv,
}

/// Whether a spreadsheet would run a cell that starts so.
pub(crate) fn starts_formula(cell: &[u8]) -> bool {
    matches!(cell.trim_ascii_start().first(), Some(b'=' | b'+' | b'-' | b'@'))
}

/// A CSV cell that stays text. It is one line, as line breaks are spelled out.
pub(crate) fn csv_cell(text: &str) -> String {
    let guard = if starts_formula(text.as_bytes()) { "'" } else { "" };
    // Spreadsheets in some locales split at semicolons, which would start a new cell.
    if text.contains([',', ';', '"']) {
        format!("\"{guard}{}\"", visible(text).replace('"', "\"\""))
    } else {
        format!("{guard}{}", visible(text))
    }
}

pub(crate) fn csv_row(cells: &[&str]) -> String {
    cells.iter().map(|cell| csv_cell(cell)).collect::<Vec<_>>().join(",") + "\n"
}

#[derive(Clone, Copy)]
pub(crate) enum Align {
    Left,
    Right,
}

/// Indented lines whose cells stand in columns.
pub(crate) fn columns<const N: usize>(aligns: [Align; N], rows: &[[String; N]]) -> String {
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(aligns).zip(widths).filter(|&(_, width)| width > 0);
        let cells = cells.map(|((cell, align), width)| match align {
            Align::Left => format!("  {cell:<width$}"),
            Align::Right => format!("  {cell:>width$}"),
        });
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_is_never_a_formula_or_two_cells() {
        let row = csv_row(&["=1+1", " @a", "a;=b", "-\"x\",y", "\t=1\n", "plain"]);
        assert_eq!(row, "'=1+1,' @a,\"a;=b\",\"'-\"\"x\"\",y\",'\\t=1\\n,plain\n");
    }
}
