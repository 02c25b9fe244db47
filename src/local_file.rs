//! Paths that come from a log. They are someone else's words, so they are opened with care.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use percent_encoding::percent_decode_str;

/// Opens only regular files with content: a device, a FIFO or a `/proc` entry could block.
pub(crate) fn open(path: &Path) -> io::Result<File> {
    if may_be_remote(path) {
        return Err(io::Error::other("it is a network path"));
    }
    let metadata = path.metadata()?;
    if !metadata.is_file() || metadata.len() == 0 {
        return Err(io::Error::other("it is not a regular file with content"));
    }
    File::open(path)
}

/// Windows signs in to the host of a UNC path as soon as the path is looked at. Of its other prefixes,
/// only `\\?\C:\` is sure to stay on a drive: spelled with slashes, `..` could climb out of it.
fn may_be_remote(path: &Path) -> bool {
    match path.as_os_str().as_encoded_bytes() {
        [b'\\', b'\\', b'?', b'\\', drive, b':', b'\\', ..] => !drive.is_ascii_alphabetic(),
        [b'/' | b'\\', b'/' | b'\\', ..] | [b'/' | b'\\', b'?', b'?', b'/' | b'\\', ..] => true,
        _ => false,
    }
}

pub(crate) fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let file = open(path)?;
    let length = file.metadata()?.len();
    if length > limit {
        return Err(io::Error::other(format!("it is larger than the limit of {} MiB", limit >> 20)));
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length as usize)?;
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The path of a `file://` URL; anything else as it is.
pub(crate) fn path_of_url(url: &str) -> Cow<'_, str> {
    let Some(path) = url.strip_prefix("file://") else {
        return url.into();
    };
    let has_drive = matches!(path.as_bytes(), [b'/', _, b':', ..]);
    percent_decode_str(if has_drive { &path[1..] } else { path }).decode_utf8_lossy()
}

/// The last part of a path from any platform.
pub(crate) fn base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_verbatim_disk_path_is_no_network_path() {
        for path in [r"\\?\C:\symbols\node.exe", r"\\?\d:\a", r"C:\a", "/usr/bin/node"] {
            assert!(!may_be_remote(Path::new(path)), "{path}");
        }
    }

    #[test]
    fn every_spelling_of_a_unc_path_is_a_network_path() {
        let verbatim = [r"\\?\UNC\host\a", r"\\.\UNC\host\a", r"\??\UNC\host\a", "//?/C:/../UNC/host/a"];
        for path in [r"\\host\a", "//host/a", r"/\host\a"].into_iter().chain(verbatim) {
            assert!(may_be_remote(Path::new(path)), "{path}");
        }
    }
}
