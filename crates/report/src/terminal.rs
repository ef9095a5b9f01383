//! What an output stream can show.

use std::fmt::Display;
use std::io;

use anstyle::{AnsiColor, Style};
use slotlint_rules::Severity;

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();

/// Longer lines of prose are hard to read, however wide the window is.
const MAX_WIDTH: usize = 100;

/// The default is a pipe or a file: no colour, and lines left whole so that they can be searched.
#[derive(Clone, Copy, Debug, Default)]
pub struct Terminal {
    pub color: bool,
    pub width: Option<usize>,
}

impl Terminal {
    /// Colour follows the stream, `NO_COLOR` and `CLICOLOR_FORCE`.
    pub fn stdout() -> Terminal {
        Terminal::new(
            anstream::stdout().current_choice(),
            terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width),
        )
    }

    pub fn stderr() -> Terminal {
        Terminal::new(anstream::stderr().current_choice(), None)
    }

    fn new(choice: anstream::ColorChoice, width: Option<terminal_size::Width>) -> Terminal {
        Terminal {
            color: choice == anstream::ColorChoice::AlwaysAnsi,
            width: width.map(|width| MAX_WIDTH.min(width.0.into())),
        }
    }

    pub(crate) fn paint(self, style: Style, text: impl Display) -> String {
        if self.color { format!("{style}{text}{style:#}") } else { text.to_string() }
    }

    /// Breaks prose at spaces. An indented line and text between backticks are code, and stay whole.
    pub(crate) fn wrap(self, text: &str, margin: usize) -> String {
        let Some(width) = self.width.map(|width| width.saturating_sub(margin)) else {
            return text.to_owned();
        };
        let wrap = |line: &str| if line.starts_with(' ') { line.into() } else { fill(line, width) };
        text.lines().map(wrap).collect::<Vec<_>>().join("\n")
    }
}

fn fill(line: &str, width: usize) -> String {
    let mut in_code = false;
    let words = line.split(|character| {
        in_code ^= character == '`';
        character == ' ' && !in_code
    });
    let (mut filled, mut column) = (String::new(), 0);
    for word in words {
        let length = word.chars().count();
        if column > 0 {
            let fits = column + 1 + length <= width;
            filled.push(if fits { ' ' } else { '\n' });
            column = if fits { column + 1 } else { 0 };
        }
        filled.push_str(word);
        column += length;
    }
    filled
}

pub(crate) fn severity_style(severity: Severity) -> Style {
    let color = match severity {
        Severity::Error => AnsiColor::Red,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Advice => AnsiColor::Cyan,
    };
    color.on_default().bold()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapping_never_breaks_code() {
        let narrow = Terminal { color: false, width: Some(12) };
        let wrapped = narrow.wrap("now write `a + b + c + d` like so:\n  key = a + b + c + d", 0);
        assert_eq!(wrapped, "now write\n`a + b + c + d`\nlike so:\n  key = a + b + c + d");
    }
}
