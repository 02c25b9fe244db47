//! Names addresses in native libraries, from files that are shown to fit the log.

mod debug_file;
mod demangle;
mod fit;
pub(crate) mod futex;
mod lookup;

use std::path::{Path, PathBuf};

use object::read::ReadCache;
use object::read::macho::{FatArch, MachOFatFile32};

use crate::local_file;
pub(crate) use demangle::Symbol;

/// An executable mapping, as the log gives it.
pub(crate) struct Library {
    pub path: String,
    pub start: u64,
    pub end: u64,
}

/// What to look up in one library.
pub(crate) struct Request<'a> {
    pub library: &'a Library,
    /// Sampled addresses, sorted and distinct.
    pub addresses: &'a [u64],
    /// Some builtins that the log places inside the library, as a check on the file.
    pub builtins: &'a [(u64, &'a str)],
    pub folders: &'a [PathBuf],
}

/// Returns a symbol or `None` for each address, or why no file could be trusted.
pub(crate) fn resolve(request: &Request<'_>) -> Result<Vec<Option<Symbol>>, String> {
    let logged = &request.library.path;
    let name = local_file::base_name(logged);
    let in_folders = request.folders.iter().flat_map(|folder| {
        [folder.join(logged.trim_start_matches('/')), folder.join(name), folder.join(format!("{name}.debug"))]
    });
    let mut fault = None;
    for path in in_folders.chain(Path::new(logged).is_absolute().then(|| logged.into())) {
        let Ok(file) = local_file::open(&path) else { continue };
        match resolve_in(&ReadCache::new(file), &path, request) {
            Ok(symbols) => return Ok(symbols),
            Err(cause) if path == Path::new(logged) => fault = fault.or(Some(format!("the file there {cause}"))),
            Err(cause) => fault = fault.or(Some(format!("{} {cause}", path.display()))),
        }
    }
    Err(fault.unwrap_or_else(|| "it is not on this machine".into()))
}

fn resolve_in(
    data: &ReadCache<std::fs::File>,
    path: &Path,
    request: &Request<'_>,
) -> Result<Vec<Option<Symbol>>, &'static str> {
    let slices = match MachOFatFile32::parse(data) {
        Ok(fat) => fat.arches().iter().map(FatArch::file_range).collect(),
        Err(_) => vec![(0, object::ReadRef::len(data).unwrap_or(0))],
    };
    let mut fault = "is not an ELF, Mach-O or PE file";
    for (offset, size) in slices {
        let Ok(file) = object::File::parse(data.range(offset, size)) else { continue };
        let Some(bias) = fit::load_bias(&file, request.library) else {
            fault = "is another build: its code has a different size";
            continue;
        };
        let debug_data = debug_file::find(&file, path, request.folders);
        let debug_file = debug_data.as_ref().and_then(|data| object::File::parse(data).ok());
        let mut symbols = match debug_file {
            Some(debug_file) => fit::checked_symbols(&debug_file, bias, request),
            None => fit::checked_symbols(&file, bias, request),
        }?;
        for (symbol, address) in symbols.iter_mut().zip(request.addresses).filter(|(symbol, _)| symbol.is_none()) {
            *symbol = futex::is_call_at(&file, address.wrapping_sub(bias))
                .then(|| Symbol { name: futex::NAME.into(), mangled: None });
        }
        return Ok(symbols);
    }
    Err(fault)
}
