//! The list of rules, and one rule's page.

use std::io::{self, Write};

use slotlint_rules::Rule;

use crate::Terminal;
use crate::terminal::{BOLD, DIM, severity_style};

pub fn write_rule_list(terminal: Terminal, out: &mut dyn Write) -> io::Result<()> {
    let width = Rule::ALL.iter().map(|rule| rule.name().len()).max().unwrap_or_default();
    for rule in Rule::ALL {
        let name = terminal.paint(BOLD, format_args!("{:width$}", rule.name()));
        let severity = rule.default_severity();
        let (style, level) = match rule.is_on_by_default() {
            true => (severity_style(severity), severity.name()),
            false => (DIM, "off"),
        };
        let level = terminal.paint(style, format_args!("{level:7}"));
        writeln!(out, "{name}  {level}  {}", rule.page().summary())?;
    }
    writeln!(out, "\n`slotlint explain RULE` gives the reasons, and examples in each language.")
}

pub fn write_rule_page(rule: Rule, terminal: Terminal, out: &mut dyn Write) -> io::Result<()> {
    let mut in_code = false;
    for line in rule.page().markdown.lines() {
        let shown = if line.starts_with("```") {
            in_code = !in_code;
            terminal.paint(DIM, line)
        } else if line.starts_with('#') && !in_code {
            terminal.paint(BOLD, line)
        } else {
            line.to_owned()
        };
        writeln!(out, "{shown}")?;
    }
    Ok(())
}
