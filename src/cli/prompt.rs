//! The interactive SQL prompt.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use rustyline::error::ReadlineError;
use rustyline::validate::{ValidationContext, ValidationResult};
use rustyline::{CompletionType, Config, Context, Editor};
use v8prof::catalog;

use super::{interrupt, screen};

/// Splits at the semicolons outside quotes and comments. Also says whether the last one is ended.
pub fn statements(text: &str) -> (Vec<&str>, bool) {
    let (mut found, mut start, mut at, mut has_content) = (Vec::new(), 0, 0, false);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let enclosures = [("--", "\n"), ("/*", "*/"), ("'", "'"), ("\"", "\""), ("`", "`"), ("[", "]")];
        let enclosure = enclosures.into_iter().find(|(open, _)| rest.starts_with(open));
        at += enclosure.map_or(first.len_utf8(), |(open, close)| {
            rest[open.len()..].find(close).map_or(rest.len(), |end| open.len() + end + close.len())
        });
        if first == ';' {
            found.extend(std::mem::take(&mut has_content).then(|| &text[start..at]));
            start = at;
        } else {
            has_content |= !first.is_whitespace() && enclosure.is_none_or(|(open, _)| open.len() == 1);
        }
    }
    found.extend(has_content.then(|| &text[start..]));
    (found, !has_content)
}

struct Names(BTreeSet<&'static str>);

impl rustyline::completion::Completer for Names {
    type Candidate = String;

    fn complete(&self, line: &str, at: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<String>)> {
        let start = line[..at].trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len();
        let word = line[start..at].to_lowercase();
        Ok((start, self.0.iter().filter(|name| name.starts_with(&word)).map(|name| (*name).into()).collect()))
    }
}

fn is_command(text: &str) -> bool {
    text.starts_with('.') || matches!(text, "quit" | "exit" | "help")
}

impl rustyline::validate::Validator for Names {
    fn validate(&self, context: &mut ValidationContext<'_>) -> rustyline::Result<ValidationResult> {
        let is_whole = is_command(context.input().trim()) || statements(context.input()).1;
        Ok(if is_whole { ValidationResult::Valid(None) } else { ValidationResult::Incomplete })
    }
}

impl rustyline::hint::Hinter for Names {
    type Hint = String;
}
impl rustyline::highlight::Highlighter for Names {}
impl rustyline::Helper for Names {}

pub fn run(mut execute: impl FnMut(&str) -> Result<()>) -> Result<()> {
    let relations = || catalog::views().iter().chain(catalog::tables());
    let names =
        relations().flat_map(|relation| relation.columns.iter().map(|column| column.name).chain([relation.name]));
    let mut editor =
        Editor::with_config(Config::builder().completion_type(CompletionType::List).auto_add_history(true).build())?;
    editor.set_helper(Some(Names(names.collect())));
    // History is a convenience: the prompt works without a home or the file.
    let history: Option<PathBuf> = std::env::home_dir().map(|home| home.join(".v8prof_history"));
    if let Some(file) = &history {
        editor.load_history(file).ok();
    }

    let help = "End a query with `;`. Tab completes names, .tables lists them, Ctrl-D leaves.";
    screen::tell(help);
    loop {
        let input = match editor.readline("v8prof> ") {
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            input => input?,
        };
        if let Some(file) = &history {
            editor.append_history(file).ok();
        }
        match input.trim() {
            ".quit" | ".exit" | "quit" | "exit" => return Ok(()),
            ".tables" => {
                let names = relations().map(|relation| relation.name).collect::<Vec<_>>().join("  ");
                textwrap::wrap(&names, screen::terminal_width()).into_iter().for_each(screen::tell);
            }
            command if is_command(command) => screen::tell(help),
            queries => {
                if let Err(error) = statements(queries).0.into_iter().try_for_each(&mut execute) {
                    screen::error(format!("{error:#}"));
                }
                interrupt::clear();
            }
        }
    }
}
