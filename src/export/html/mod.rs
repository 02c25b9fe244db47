//! One self-contained page. Every figure on it is worked out here; its script only draws.

mod data;

use std::io::{self, Write};

use crate::error::Result;
use crate::report::Selection;
use crate::store::Store;

/// ES modules, each after those that it imports.
const SCRIPTS: [&str; 6] = [
    include_str!("dom.js"),
    include_str!("timeline.js"),
    include_str!("flame.js"),
    include_str!("tables.js"),
    include_str!("detail.js"),
    include_str!("main.js"),
];

/// What to put on the page.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct HtmlOptions {
    /// Leave the source excerpts out.
    pub no_source: bool,
}

/// Writes the page for the selection's main run. It embeds only the source lines that it shows.
pub fn html(store: &mut Store, selection: &Selection, options: &HtmlOptions, mut out: impl Write) -> Result<()> {
    let data = data::page(store, selection, options)?;
    // Escaping `<` keeps any text from ending the script element.
    let json = serde_json::to_string(&data).map_err(io::Error::from)?.replace('<', "\\u003c");
    // A page opened from a file cannot import, so the modules become one.
    let lines = SCRIPTS.iter().flat_map(|module| module.lines()).filter(|line| !line.starts_with("import "));
    let script = lines.map(|line| line.strip_prefix("export ").unwrap_or(line)).collect::<Vec<_>>().join("\n");
    let page =
        include_str!("page.html").replace("/* STYLE */", include_str!("page.css")).replace("/* SCRIPT */", &script);
    Ok(out.write_all(page.replace("\"DATA\"", &json).as_bytes())?)
}
