//! Has inferno draw folded stacks, and adds a legend.

use std::io::{self, Write};

use inferno::flamegraph::color::{BackgroundColor, Color, PaletteMap};
use inferno::flamegraph::{self, Direction, Options, TextTruncateDirection};

use crate::error::Result;
use crate::export::flame::Rgb;

/// inferno runs neighbours of one colour together, and unchanged frames and its search button are barely visible.
const STYLE: &str = r#"<style>
#frames rect { stroke: #fff; stroke-width: 0.4 }
#frames rect[fill="rgb(250,250,250)"] { fill: rgb(232,232,232) }
#search { opacity: 0.8 }
</style>"#;

pub(super) struct Picture {
    pub title: String,
    pub unit: &'static str,
    /// Folded stacks, with one count or with a count before and after.
    pub lines: Vec<String>,
    pub palette: Option<PaletteMap>,
    pub legend: Vec<(&'static str, Rgb)>,
    /// Shown if there are no lines.
    pub why_empty: &'static str,
}

impl Picture {
    pub fn draw(mut self, mut out: impl Write) -> Result<()> {
        if self.lines.is_empty() {
            return Ok(write_notice(&mut out, self.why_empty)?);
        }
        let mut options = Options::default();
        options.title = self.title;
        // The blank subtitle leaves room for the legend.
        options.subtitle = Some(" ".into());
        options.count_name = self.unit.into();
        options.palette_map = self.palette.as_mut();
        options.direction = Direction::Inverted;
        options.min_width = 0.0;
        options.bgcolors = Some(BackgroundColor::Flat(Color { r: 255, g: 255, b: 255 }));
        options.text_truncate_direction = TextTruncateDirection::Right;
        let mut svg = Vec::new();
        flamegraph::from_lines(&mut options, self.lines.iter().map(String::as_str), &mut svg)
            .map_err(io::Error::other)?;

        let (body, end_tag) = svg.split_at(memchr::memmem::rfind(&svg, b"</svg>").unwrap_or(svg.len()));
        out.write_all(body)?;
        out.write_all(STYLE.as_bytes())?;
        write_legend(&mut out, &self.legend)?;
        Ok(out.write_all(end_tag)?)
    }
}

fn write_notice(out: &mut impl Write, notice: &str) -> io::Result<()> {
    let text = format!(r#"<text x="20" y="40" font-family="sans-serif" font-size="15">{notice}</text>"#);
    writeln!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" width="1000" height="70">{text}</svg>"#)
}

fn write_legend(out: &mut impl Write, legend: &[(&str, Rgb)]) -> io::Result<()> {
    for (index, (name, [r, g, b])) in legend.iter().enumerate() {
        let x = 10 + 120 * index;
        write!(out, r#"<rect x="{x}" y="33" width="12" height="12" fill="rgb({r},{g},{b})"/>"#)?;
        write!(out, r#"<text x="{}" y="43">{name}</text>"#, x + 16)?;
    }
    Ok(())
}
