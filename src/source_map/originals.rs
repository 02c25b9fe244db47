//! Reads the original files of a map that does not hold their text, as `tsc` and `tsx` write it.

use std::cell::OnceCell;
use std::path::Path;
use std::time::SystemTime;

use sourcemap::SourceMap;

use super::{is_token_start, locate};
use crate::local_file;
use crate::source_text::SourceText;

pub(super) struct Originals {
    /// When the file that holds the map was written.
    built_at: Option<SystemTime>,
    /// By original file: the lines and columns that mappings lead to.
    targets: OnceCell<Vec<Vec<(u32, u32)>>>,
}

impl Originals {
    pub fn of_map_at(path: &str) -> Self {
        Self { built_at: modified(path), targets: OnceCell::new() }
    }

    /// `None` also if the file was edited since, when its lines would be shown with others' ticks.
    pub fn read(&self, map: &SourceMap, index: u32, url: &str) -> Option<String> {
        let path = local_file::path_of_url(url);
        if modified(&path)? > self.built_at? {
            return None;
        }
        let text = locate::read_script(&path)?;
        let text = SourceText::new(text.trim_start_matches('\u{feff}').into());
        let targets = self.targets.get_or_init(|| targets(map)).get(index as usize)?;
        targets.iter().all(|target| is_token_start(&text, *target)).then_some(text.text)
    }
}

fn modified(path: &str) -> Option<SystemTime> {
    local_file::open(Path::new(path)).ok()?.metadata().ok()?.modified().ok()
}

fn targets(map: &SourceMap) -> Vec<Vec<(u32, u32)>> {
    let mut targets = vec![Vec::new(); map.get_source_count() as usize];
    for token in map.tokens() {
        if let Some(of_file) = targets.get_mut(token.get_src_id() as usize) {
            of_file.push(token.get_src());
        }
    }
    targets
}
