//! Decides whether a file is the one that was running. A wrong name is worse than none.

use object::{BinaryFormat, File, Object, ObjectKind, ObjectSection, ObjectSegment, ReadRef};

use super::lookup::symbols_at;
use super::{Library, Request, Symbol};

const PAGE_SIZES: [u64; 3] = [4 << 10, 16 << 10, 64 << 10];
/// Linker stubs and some assembly have no sized symbol, so a few samples may miss.
const MIN_COVERED_SHARE: f64 = 0.75;
const MIN_SAMPLES_TO_JUDGE: usize = 8;

/// What to subtract from a sampled address to get the file's, if the mapped extent fits.
pub(super) fn load_bias<'d, R: ReadRef<'d>>(file: &File<'d, R>, library: &Library) -> Option<u64> {
    let extent = library.end.checked_sub(library.start)?;
    let bias = |address: u64| library.start.wrapping_sub(address);
    match file {
        File::Pe32(pe) => (u64::from(pe.nt_headers().optional_header.size_of_image.get(object::LittleEndian))
            == extent)
            .then(|| bias(file.relative_address_base())),
        File::Pe64(pe) => (u64::from(pe.nt_headers().optional_header.size_of_image.get(object::LittleEndian))
            == extent)
            .then(|| bias(file.relative_address_base())),
        _ if file.format() == BinaryFormat::MachO => {
            file.section_by_name("__text").filter(|text| text.size() == extent).map(|text| bias(text.address()))
        }
        _ => {
            // V8 logs a mapping's start less its file offset, so the extent is where it ends in the file.
            let first_address = file.segments().map(|segment| segment.address()).min()?;
            file.segments().filter(|segment| segment.permissions().executable()).find_map(|segment| {
                let offset = match segment.file_range() {
                    (_, 0) => segment.address() - first_address, // A debug file has no code, so no offsets.
                    (offset, _) => offset,
                };
                let end = offset.checked_add(segment.size())?;
                let skipped = PAGE_SIZES.iter().find_map(|page| {
                    let skipped = end.checked_next_multiple_of(*page)?.checked_sub(extent)?;
                    // Node 8 and older log the mapping's own start.
                    (skipped == 0 || skipped == offset - offset % page).then_some(skipped)
                })?;
                let bias = bias(segment.address().wrapping_sub(offset).wrapping_add(skipped));
                (bias == 0 || file.kind() != ObjectKind::Executable).then_some(bias)
            })
        }
    }
}

/// Looks the addresses up, provided that the builtins and the samples lie where the file says.
pub(super) fn checked_symbols<'d, R: ReadRef<'d>>(
    file: &File<'d, R>,
    bias: u64,
    request: &Request<'_>,
) -> Result<Vec<Option<Symbol>>, &'static str> {
    let builtin_addresses = request.builtins.iter().map(|builtin| &builtin.0);
    let wanted: Vec<u64> = request.addresses.iter().chain(builtin_addresses).map(|pc| pc.wrapping_sub(bias)).collect();
    let mut found = symbols_at(file, &wanted);

    for (symbol, (address, name)) in found.drain(request.addresses.len()..).zip(request.builtins) {
        let Some(symbol) = symbol.filter(|symbol| !symbol.name.contains("embedded_blob")) else { continue };
        if symbol.start != address.wrapping_sub(bias) || !symbol.name.ends_with(name) {
            return Err("is another build: V8's builtins lie elsewhere in it");
        }
    }
    let is_complete = file.format() == BinaryFormat::Elf && file.symbol_table().is_some();
    let covered = found.iter().flatten().count();
    if is_complete && found.len() >= MIN_SAMPLES_TO_JUDGE && (covered as f64) < MIN_COVERED_SHARE * found.len() as f64 {
        return Err("is another build: the sampled addresses fall between its functions");
    }

    // Neighbouring addresses share a symbol, which is demangled once.
    let mut last: Option<(u64, Symbol)> = None;
    let demangled = found.into_iter().map(|symbol| {
        let symbol = symbol?;
        last.take_if(|(start, _)| *start != symbol.start);
        Some(last.get_or_insert_with(|| (symbol.start, Symbol::demangle(&symbol.name))).1.clone())
    });
    Ok(demangled.collect())
}
