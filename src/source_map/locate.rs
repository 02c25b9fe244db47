//! Finds a script's map, inline or in a local file, and resolves the paths inside it.

use std::path::Path;

use percent_encoding::percent_decode_str;

use crate::local_file;

const MAX_BYTES: u64 = 512 << 20;
const DIRECTIVE: &str = "sourceMappingURL=";

pub(super) struct MapFile {
    pub json: Vec<u8>,
    /// The path that the map's sources are relative to.
    pub path: String,
    pub is_inline: bool,
}

/// The URL in the comment that ends a script. Only comments and closing brackets may follow it,
/// which keeps a compiler's own mention of the directive from counting.
pub(super) fn map_url(text: &str) -> Option<&str> {
    for line in bstr::ByteSlice::lines(text.as_bytes()).rev().take(8) {
        let line = str::from_utf8(line).ok()?.trim();
        let directive = memchr::memmem::rfind(line.as_bytes(), DIRECTIVE.as_bytes());
        let is_comment = |at: &usize| ["//# ", "//@ ", "/*# "].iter().any(|opening| line[..*at].ends_with(opening));
        if let Some(at) = directive.filter(is_comment) {
            let url = line[at + DIRECTIVE.len()..].trim_end_matches("*/").trim();
            return Some(url).filter(|url| !url.is_empty() && !url.contains(['"', '\'', '`']));
        }
        if !line.starts_with("//") && !line.trim_matches(['}', ')', ';']).is_empty() {
            break;
        }
    }
    None
}

/// A relative path would name a file of the importer's folder, not of the program's.
pub(super) fn read_script(path: &str) -> Option<String> {
    let path = Some(Path::new(path)).filter(|path| path.is_absolute())?;
    String::from_utf8(local_file::read(path, MAX_BYTES).ok()?).ok()
}

pub(super) fn read(script_path: &str, url: &str) -> Result<MapFile, String> {
    if let Some((header, data)) = url.strip_prefix("data:").and_then(|url| url.split_once(',')) {
        let json = if header.ends_with(";base64") {
            let decoded = data_encoding::BASE64_NOPAD.decode(data.trim_end_matches('=').as_bytes());
            decoded.map_err(|cause| format!("its inline map is broken ({cause})"))?
        } else {
            percent_decode_str(data).collect()
        };
        return Ok(MapFile { json, path: script_path.into(), is_inline: true });
    }
    let path = match url.starts_with("file://") {
        true => local_file::path_of_url(url).into_owned(),
        false => join(script_path, &percent_decode_str(url.split('?').next().unwrap_or(url)).decode_utf8_lossy()),
    };
    if path.contains("://") {
        return Err(format!("its map is at {path}, and maps are never fetched"));
    }
    let json = local_file::read(Path::new(&path), MAX_BYTES).map_err(|cause| format!("cannot read {path}: {cause}"))?;
    Ok(MapFile { json, path, is_inline: false })
}

/// Resolves `relative` against the folder of `base`, as text: the paths may be another platform's.
pub(super) fn join(base: &str, relative: &str) -> String {
    if relative.starts_with('/') || relative.split('/').next().is_some_and(|first| first.contains(':')) {
        return relative.into();
    }
    let separator = if base.contains('\\') { "\\" } else { "/" };
    let mut parts: Vec<&str> = base.split(['/', '\\']).collect();
    parts.pop();
    for part in relative.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop_if(|last| !last.is_empty())),
            _ => parts.push(part),
        }
    }
    parts.join(separator)
}
