//! Styled text for people. `anstream` drops the styles off a terminal and under NO_COLOR.

use std::fmt::Display;
use std::io::Write;
use std::sync::LazyLock;

use anstyle::{AnsiColor, Style};
use v8prof::RunId;
use v8prof::output::text::{padded, printable, shortened, width};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const ACCENT: Style = AnsiColor::Cyan.on_default();
pub const WARNING: Style = AnsiColor::Yellow.on_default();
pub const PLAIN: Style = Style::new();
const ERROR: Style = AnsiColor::Red.on_default().bold();
const MAX_LISTED_RUNS: usize = 12;

fn say(style: Style, prefix: &str, message: impl Display) {
    // There is nowhere left to report a failure to write to stderr.
    writeln!(anstream::stderr(), "{style}{prefix}{style:#}{}", printable(&message.to_string())).ok();
}

pub fn error(message: impl Display) {
    say(ERROR, "error: ", message);
}

pub fn warn(message: impl Display) {
    say(WARNING, "warning: ", message);
}

pub fn tell(message: impl Display) {
    say(PLAIN, "", message);
}

pub fn terminal_width() -> usize {
    let columns = std::env::var("COLUMNS").ok().and_then(|text| text.parse().ok());
    columns
        .or_else(|| Some(terminal_size::terminal_size()?.0.0.into()))
        .filter(|width| *width > 0)
        .unwrap_or(120)
        .clamp(40, 1000)
}

/// Lines of text that fit the terminal.
pub struct Page {
    pub text: String,
    pub width: usize,
}

impl Page {
    pub fn new() -> Self {
        Self { text: String::new(), width: terminal_width() }
    }

    /// Adds one line of styled parts, cut at the edge.
    pub fn line(&mut self, parts: &[(Style, &str)]) {
        self.line_within(self.width, parts);
    }

    /// Adds a line that is of no use cut, such as a command.
    pub fn whole_line(&mut self, parts: &[(Style, &str)]) {
        self.line_within(usize::MAX, parts);
    }

    fn line_within(&mut self, mut room: usize, parts: &[(Style, &str)]) {
        for (index, (style, text)) in parts.iter().enumerate() {
            let text = printable(if index + 1 == parts.len() { text.trim_end() } else { text });
            let shown = shortened(&text, room, false);
            if room > 0 && !text.is_empty() {
                self.text += &format!("{style}{shown}{style:#}");
            }
            room = room.saturating_sub(width(&shown));
        }
        self.text.push('\n');
    }

    pub fn heading(&mut self, title: &str, remark: &str) {
        self.text.push('\n');
        self.line(&[(BOLD, title), (DIM, &format!("  {remark}"))]);
    }

    /// Adds prose, wrapped and indented.
    pub fn paragraph(&mut self, style: Style, indent: usize, text: &str) {
        let text = printable(text);
        let options = textwrap::Options::new(self.width.min(120).saturating_sub(indent))
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        for line in textwrap::wrap(&text, options) {
            self.line(&[(PLAIN, &" ".repeat(indent)), (style, &line)]);
        }
    }

    /// Adds rows of figures, a name and a location. The two share the room that the figures leave.
    pub fn functions(&mut self, rows: &[FunctionLine]) {
        let widest =
            |part: fn(&FunctionLine) -> &str| rows.iter().map(|row| width(&printable(part(row)))).max().unwrap_or(0);
        let (bars, figures) = (widest(|row| &row.bar), widest(|row| &row.figures));
        let room = self.width.saturating_sub(bars + figures + 6);
        let names = widest(|row| &row.name).min((room * 2 / 5).max(room.saturating_sub(widest(|row| &row.location))));
        for row in rows {
            let name = match row.location.is_empty() {
                true => shortened(&printable(&row.name), room, false).into_owned(),
                false => padded(&shortened(&printable(&row.name), names, false), names),
            };
            let location = shortened(&printable(&row.location), room - names, true).into_owned();
            let lead = format!("  {}", padded(&row.bar, bars));
            self.line(&[
                (ACCENT, &lead),
                (PLAIN, &format!("{:>figures$}  {name}", row.figures)),
                (DIM, &format!("  {location}")),
            ]);
            let joined = |count: usize| format!("└ {}", row.remarks[..count].join(", "));
            let fitting = (1..=row.remarks.len()).rev().find(|count| *count == 1 || width(&joined(*count)) <= room + 2);
            if let Some(count) = fitting {
                self.line(&[(PLAIN, &" ".repeat(bars + figures + 4)), (DIM, &joined(count))]);
            }
        }
    }
}

#[derive(Default)]
pub struct FunctionLine {
    pub bar: String,
    pub figures: String,
    pub name: String,
    pub location: String,
    /// For a second line, which has as many as fit.
    pub remarks: Vec<String>,
}

/// A bar for a share from 0 to 1, in eighths of a cell.
pub fn bar(share: f64, cells: usize) -> String {
    let eighths = (share.clamp(0.0, 1.0) * cells as f64 * 8.0).round() as usize;
    let partial = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8];
    padded(&("█".repeat(eighths / 8) + partial), cells + 1)
}

/// `path:line:col`, relative to the working folder where that is shorter.
pub fn location(script: Option<&str>, line: Option<u32>, col: Option<u32>) -> String {
    static FOLDER: LazyLock<Option<std::path::PathBuf>> = LazyLock::new(|| std::env::current_dir().ok());
    let Some(script) = script else { return String::new() };
    let folder = FOLDER.as_ref().filter(|folder| folder.parent().is_some());
    let relative = folder.and_then(|folder| std::path::Path::new(script).strip_prefix(folder).ok()?.to_str());
    [line, col]
        .iter()
        .flatten()
        .fold(relative.unwrap_or(script).into(), |text: String, number| format!("{text}:{number}"))
}

/// With thousands separators.
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// A number with its noun, such as `1,234 ticks`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// Such as `run 2, 3`.
pub fn run_ids(runs: &[RunId]) -> String {
    let ids: Vec<_> = runs.iter().take(MAX_LISTED_RUNS).map(RunId::to_string).collect();
    let rest = runs.len() - ids.len();
    format!("run {}{}", ids.join(", "), if rest > 0 { format!(" and {rest} more") } else { String::new() })
}

pub fn duration(ms: f64) -> String {
    match ms.abs() {
        ..10.0 => format!("{ms:.2} ms"),
        ..1000.0 => format!("{ms:.0} ms"),
        _ => format!("{:.2} s", ms / 1000.0),
    }
}

/// Quotes an argument for a command that the user may paste into a shell.
pub fn shell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "_./:-".contains(c) || c == if cfg!(windows) { '\\' } else { '@' };
    if !text.is_empty() && text.chars().all(is_plain) {
        text.into()
    } else if cfg!(windows) {
        // Double quotes suit both cmd and PowerShell, but each expands some signs inside them.
        format!("\"{}\"", text.replace(['"', '%', '!', '$', '`', '“', '”', '„'], "?"))
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
