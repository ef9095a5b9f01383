//! The code action that writes an ignore comment for a finding.

use std::collections::HashMap;

use lsp_types::{CodeAction, CodeActionKind, CodeActionParams, Range, TextEdit, WorkspaceEdit};
use slotlint_analysis::{Finding, Language, SourceFile};
use slotlint_project::File;
use slotlint_rules::Rule;

use crate::diagnostics::{diagnostic, position};
use crate::workspace::Workspace;

const REASON: &str = "TODO: say why this is safe";

/// Each action parses the file again, and a selection can hold thousands of findings.
const MAX_ACTIONS: usize = 10;

pub fn actions(workspace: &Workspace, params: CodeActionParams) -> Vec<CodeAction> {
    let uri = params.text_document.uri;
    let is_wanted =
        params.context.only.is_none_or(|kinds| kinds.contains(&CodeActionKind::QUICKFIX));
    let found = workspace.locate(&uri, params.range).filter(|_| is_wanted);
    let Some((report, selection)) = found else { return Vec::new() };
    let file = report.file(selection.file);

    let selected = report.findings.iter().filter(|finding| {
        finding.rule != Rule::UnusedSuppression
            && finding.at.file == selection.file
            && file.line_of(finding.at.span.start) <= file.line_of(selection.span.end)
            && file.line_of(selection.span.start) <= file.line_of(finding.at.span.end)
    });
    let actions = selected.take(MAX_ACTIONS).filter_map(|finding| {
        let (offset, text) = insertion(file, finding)?;
        let at = position(file.position(offset as u32));
        let edits = vec![TextEdit::new(Range::new(at, at), text)];
        Some(CodeAction {
            title: format!("Ignore {} here", finding.rule.name()),
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(vec![diagnostic(workspace, report, finding)]),
            edit: Some(WorkspaceEdit::new(HashMap::from([(uri.clone(), edits)]))),
            ..CodeAction::default()
        })
    });
    actions.collect()
}

/// Where to insert what: a new line above the finding, or else the end of one of its own lines.
fn insertion(file: &File, finding: &Finding) -> Option<(usize, String)> {
    let (rule, span) = (finding.rule.name(), finding.at.span);
    let (first, last) = (file.line_of(span.start), file.line_of(span.end));
    let text_of = |line| if line == 0 { "" } else { &file.text()[file.line_range(line)] };
    let opener = match file.language() {
        Language::Python => "#",
        Language::Lua => "--",
        _ => "//",
    };
    let comment = format!("{opener} slotlint: ignore[{rule}] {REASON}");

    // Nothing may follow a backslash that continues a line, not even a line of comment.
    let can_follow = |&line: &usize| !text_of(line).ends_with('\\');
    let code = text_of(first);
    let indent = &code[..code.len() - code.trim_start().len()];
    let ending = if file.text().contains("\r\n") { "\r\n" } else { "\n" };
    let own_line = can_follow(&(first - 1))
        .then(|| (file.line_range(first).start, format!("{indent}{comment}{ending}")));
    let trailing = [first, last].into_iter().filter(can_follow);
    let trailing = trailing.map(|line| (file.line_range(line).end, format!("  {comment}")));

    let mut choices = own_line.into_iter().chain(trailing);
    choices.find(|(offset, text)| lands_in_comment(file, *offset, text))
}

/// Inside a string or JSX the same text would change the program.
fn lands_in_comment(file: &File, offset: usize, inserted: &str) -> bool {
    let mut text = file.text().to_owned();
    text.insert_str(offset, inserted);
    let edited = SourceFile::new(String::new(), file.language(), text);
    let last_written = offset + inserted.trim_end().len() - 1;
    edited.comments().iter().any(|comment| comment.range().contains(&last_written))
}
