//! Finds the separate file that holds a stripped ELF library's symbols.

use std::fs;
use std::path::{Path, PathBuf};

use object::read::ReadCache;
use object::read::elf::FileHeader;

use super::binary::{self, Binary};
use super::elf::Elf;
use crate::local_file;

const SYSTEM_FOLDER: &str = "/usr/lib/debug";
const MAX_CHECKSUMMED_BYTES: u64 = 2 << 30;

/// Looks where GDB does, and accepts a file only by its build id or, lacking one, its checksum.
pub(super) fn find<H: FileHeader>(file: &Elf<'_, H>, path: &Path, folders: &[PathBuf]) -> Option<ReadCache<fs::File>> {
    if file.names_every_function() {
        return None;
    }
    let (build_id, link) = (file.build_id(), file.debug_link());
    let roots = || folders.iter().map(PathBuf::as_path).chain([Path::new(SYSTEM_FOLDER)]);

    let mut candidates = Vec::new();
    if let Some(id) = build_id {
        let id = data_encoding::HEXLOWER.encode(id);
        candidates.extend(roots().map(|root| root.join(format!(".build-id/{}/{}.debug", &id[..2], &id[2..]))));
    }
    if let Some(((name, _), beside)) = link.as_ref().zip(path.parent()) {
        let mirrored = Path::new(SYSTEM_FOLDER).join(beside.strip_prefix("/").unwrap_or(beside));
        let places = roots().map(Path::to_path_buf).chain([beside.into(), beside.join(".debug"), mirrored]);
        candidates.extend(places.map(|place| place.join(local_file::base_name(name))));
    }
    candidates.iter().find_map(|candidate| {
        let data = ReadCache::new(local_file::open(candidate).ok()?);
        let debug_file = Elf::<H>::parse(binary::whole(&data)).filter(Binary::names_every_function)?;
        let belongs = if build_id.is_some() {
            debug_file.build_id() == build_id
        } else {
            let mut checksum = flate2::Crc::new();
            checksum.update(&local_file::read(candidate, MAX_CHECKSUMMED_BYTES).ok()?);
            checksum.sum() == link.as_ref()?.1
        };
        drop(debug_file);
        belongs.then_some(data)
    })
}
