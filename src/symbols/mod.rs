//! Names addresses in native libraries, from files that are shown to fit the log.

mod binary;
mod debug_file;
mod demangle;
mod elf;
mod fit;
pub(crate) mod futex;
mod lookup;
mod mach_o;
mod pe;

use std::path::{Path, PathBuf};

use object::FileKind;
use object::read::ReadCache;
use object::read::elf::FileHeader;
use object::read::macho::{FatArch, MachOFatFile32};

use crate::local_file;
use binary::{Binary, Data};
pub(crate) use demangle::Symbol;
use elf::{Elf, Elf32, Elf64};
use mach_o::MachO;
use pe::Pe;

const NOT_A_LIBRARY: &str = "is not an ELF, Mach-O or PE file";
const OTHER_SIZE: &str = "is another build: its code has a different size";

/// A symbol or `None` for each address, or what is wrong with the file.
type Lookup = Result<Vec<Option<Symbol>>, &'static str>;

/// An executable mapping, as the log gives it.
pub(crate) struct Library {
    pub path: String,
    pub start: u64,
    pub end: u64,
}

impl Library {
    fn extent(&self) -> Option<u64> {
        self.end.checked_sub(self.start)
    }
}

/// What to look up in one library.
pub(crate) struct Request<'a> {
    pub library: &'a Library,
    /// Sampled addresses, sorted and distinct.
    pub addresses: &'a [u64],
    /// Some builtins that the log places inside the library, as a check on the file.
    pub builtins: &'a [(u64, String)],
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

fn resolve_in(file: &ReadCache<std::fs::File>, path: &Path, request: &Request<'_>) -> Lookup {
    let Ok(fat) = MachOFatFile32::parse(file) else { return resolve_in_slice(binary::whole(file), path, request) };
    let slices = fat.arches().iter().map(FatArch::file_range).map(|(offset, size)| file.range(offset, size));
    let mut lookups = slices.map(|slice| resolve_in_slice(slice, path, request));
    lookups.find(|lookup| !matches!(lookup, Err(OTHER_SIZE | NOT_A_LIBRARY))).unwrap_or(Err(OTHER_SIZE))
}

fn resolve_in_slice(data: Data<'_>, path: &Path, request: &Request<'_>) -> Lookup {
    let parsed = || object::File::parse(data).map_err(|_| NOT_A_LIBRARY);
    match FileKind::parse(data) {
        Ok(FileKind::Elf32) => resolve_in_elf(&Elf32::parse(data).ok_or(NOT_A_LIBRARY)?, path, request),
        Ok(FileKind::Elf64) => resolve_in_elf(&Elf64::parse(data).ok_or(NOT_A_LIBRARY)?, path, request),
        Ok(FileKind::MachO32 | FileKind::MachO64) => resolve_in_binary(&MachO(parsed()?), request),
        Ok(FileKind::Pe32 | FileKind::Pe64) => resolve_in_binary(&Pe(parsed()?), request),
        _ => Err(NOT_A_LIBRARY),
    }
}

fn resolve_in_binary<'d>(file: &impl Binary<'d>, request: &Request<'_>) -> Lookup {
    fit::checked_symbols(file, file.load_bias(request.library).ok_or(OTHER_SIZE)?, request)
}

fn resolve_in_elf<H: FileHeader>(file: &Elf<'_, H>, path: &Path, request: &Request<'_>) -> Lookup {
    let bias = file.load_bias(request.library).ok_or(OTHER_SIZE)?;
    let debug_data = debug_file::find(file, path, request.folders);
    let debug_file = debug_data.as_ref().and_then(|data| Elf::<H>::parse(binary::whole(data)));
    let mut symbols = match debug_file {
        Some(debug_file) => fit::checked_symbols(&debug_file, bias, request),
        None => fit::checked_symbols(file, bias, request),
    }?;
    if !file.names_every_function() {
        for (symbol, address) in symbols.iter_mut().zip(request.addresses).filter(|(symbol, _)| symbol.is_none()) {
            *symbol = futex::call_at(file, address.wrapping_sub(bias));
        }
    }
    Ok(symbols)
}
