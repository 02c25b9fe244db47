//! Links `--trace-turbo` files to optimization attempts. The log never has a file's id, but the
//! file's disassembly has the code's address and size.

use std::path::Path;

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::Names;
use crate::error::{Error, Result};
use crate::import::rows::Function;
use crate::local_file;
use crate::model::{Category, NoteKind};

const MAX_FILE_BYTES: u64 = 1 << 30;

#[derive(Deserialize)]
struct TurboFile<'a> {
    function: serde_json::Value,
    #[serde(borrow)]
    phases: Vec<Phase<'a>>,
}

#[derive(Deserialize)]
struct Phase<'a> {
    name: String,
    #[serde(borrow)]
    data: Option<&'a RawValue>,
}

/// The code's address and size, and the function's name.
fn identify(json: &[u8]) -> Result<(u64, u64, String), &'static str> {
    let text = String::from_utf8_lossy(json);
    let file: TurboFile<'_> = serde_json::from_str(&text).map_err(|_| "is truncated")?;
    let name = file.function.get("functionName").unwrap_or(&file.function).as_str().unwrap_or_default();
    let extent = || {
        let listing = file.phases.iter().rfind(|phase| phase.name == "disassembly")?.data?.get();
        let (size, rest) = listing.split_once("Instructions (size = ")?.1.split_once([',', ')'])?;
        let address = rest.split_once("\\n0x")?.1.split(' ').next()?;
        Some((u64::from_str_radix(address, 16).ok()?, size.parse().ok()?))
    };
    let (address, size) = extent().ok_or("has no disassembly")?;
    Ok((address, size, Function::new(Category::Js, name).name))
}

/// The id in `turbo-NAME-ID.json` or `turbo-NAME-ID_PATH.json`.
fn optimization_id(file_name: &str) -> Option<u64> {
    file_name.rsplit('-').find_map(|part| part.split(['_', '.']).next()?.parse().ok())
}

pub(super) fn link(folder: &Path, names: &mut Names) -> Result<()> {
    let folder = std::path::absolute(folder).map_err(Error::file("read", folder))?;
    let entries = folder.read_dir().map_err(Error::file("read", &folder))?.flatten();
    let files = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let mut files: Vec<String> = files.filter(|name| name.starts_with("turbo") && name.ends_with(".json")).collect();
    // Where an address was reused for the same function and size, the order of attempts decides.
    files.sort_by_cached_key(|name| (optimization_id(name), name.clone()));

    let mut attempts = HashMap::<_, Vec<(usize, u64)>>::default();
    for (index, code) in names.code.rows.iter().enumerate().filter(|(_, code)| code.attempt.is_some()) {
        let name = names.functions.rows[code.function].logged_name.clone();
        attempts.entry((code.address, name)).or_default().push((index, code.size));
    }
    let has_tables = names.dialect.counts_tables_as_code();
    let mut take = |(address, size, name): (u64, u64, String)| {
        let candidates = attempts.get_mut(&(address, name))?;
        let at = candidates.iter().position(|(_, logged)| *logged == size || (has_tables && *logged > size))?;
        Some(candidates.remove(at).0)
    };
    for name in files {
        let path = folder.join(&name);
        let json = local_file::read(&path, MAX_FILE_BYTES).map_err(|_| "cannot be read");
        let attempt = json.and_then(|json| identify(&json));
        match attempt.and_then(|key| take(key).ok_or("matches no attempt of this run")) {
            Ok(index) => names.code.rows[index].turbo_file = Some(path.to_string_lossy().into()),
            Err(fault) => names.notes.detail(NoteKind::TurboFile, format!("{name} {fault}")),
        }
    }
    Ok(())
}
