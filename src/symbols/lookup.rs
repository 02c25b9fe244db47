//! Finds the symbols that hold given addresses. A library has some 100,000 symbols and a profile
//! hits a few hundred, so the addresses are sorted, not the symbols, and only hits' names are read.

use std::borrow::Cow;

use object::{
    Architecture, BinaryFormat, ExportTarget, File, Object, ObjectSection, ObjectSymbol, ReadRef, SymbolKind,
};

#[derive(Clone)]
pub(super) struct Found<'d> {
    pub start: u64,
    pub name: Cow<'d, str>,
}

struct Matcher<'d> {
    /// Each address and its place in the caller's list, by address.
    sorted: Vec<(u64, usize)>,
    found: Vec<Option<Found<'d>>>,
}

impl<'d> Matcher<'d> {
    fn offer(&mut self, start: u64, size: u64, name: impl FnOnce() -> Option<Cow<'d, str>>) {
        let first = self.sorted.partition_point(|(address, _)| *address < start);
        let count = self.sorted[first..].iter().take_while(|(address, _)| address - start < size).count();
        let Some(name) = (count > 0).then(name).flatten().filter(|name| !name.is_empty()) else { return };
        // The innermost symbol wins; of aliases, `read` rather than `__libc_read`.
        let rank = |start: u64, name: &str| (start, !name.starts_with("__"), usize::MAX - name.len());
        for (_, place) in &self.sorted[first..first + count] {
            let best = &mut self.found[*place];
            if best.as_ref().is_none_or(|best| rank(start, &name) > rank(best.start, &best.name)) {
                *best = Some(Found { start, name: name.clone() });
            }
        }
    }
}

pub(super) fn symbols_at<'d, R: ReadRef<'d>>(file: &File<'d, R>, addresses: &[u64]) -> Vec<Option<Found<'d>>> {
    let mut sorted: Vec<_> = addresses.iter().copied().zip(0..).collect();
    sorted.sort_unstable();
    let mut matcher = Matcher { sorted, found: vec![None; addresses.len()] };
    match file.format() {
        BinaryFormat::MachO => mach_o(file, &mut matcher),
        BinaryFormat::Pe => pe_exports(file, &mut matcher),
        _ => {
            let symbols = if file.symbol_table().is_some() { file.symbols() } else { file.dynamic_symbols() };
            for symbol in symbols.filter(|symbol| symbol.size() > 0 && symbol.kind() == SymbolKind::Text) {
                matcher.offer(symbol.address(), symbol.size(), || {
                    Some(String::from_utf8_lossy(symbol.name_bytes().ok()?))
                });
            }
        }
    }
    matcher.found
}

/// Mach-O symbols have no size: each ends at the next.
fn mach_o<'d, R: ReadRef<'d>>(file: &File<'d, R>, matcher: &mut Matcher<'d>) {
    let Some(text) = file.section_by_name("__text") else { return };
    let mut symbols: Vec<_> = file.symbols().filter(|symbol| symbol.section_index() == Some(text.index())).collect();
    // Stripping leaves only exports, and the gaps between those belong to other functions.
    if symbols.iter().all(ObjectSymbol::is_global) {
        return;
    }
    symbols.sort_by_key(ObjectSymbol::address);
    let ends = symbols.iter().skip(1).map(ObjectSymbol::address).chain([text.address().saturating_add(text.size())]);
    for (symbol, end) in symbols.iter().zip(ends) {
        let name = || symbol.name().ok().map(|name| name.strip_prefix('_').unwrap_or(name).into());
        matcher.offer(symbol.address(), end.saturating_sub(symbol.address()), name);
    }
}

/// Exports have no size either, and are sparse. The unwind table says where each function ends.
fn pe_exports<'d, R: ReadRef<'d>>(file: &File<'d, R>, matcher: &mut Matcher<'d>) {
    let unwind = file.section_by_name(".pdata").and_then(|section| section.data().ok()).unwrap_or_default();
    let words: Vec<u64> = unwind.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word).into()).collect();
    let sizes: foldhash::HashMap<u64, u64> = match file.architecture() {
        Architecture::X86_64 => {
            words.chunks_exact(3).map(|entry| (entry[0], entry[1].saturating_sub(entry[0]))).collect()
        }
        _ => return,
    };
    for export in file.exports().into_iter().flatten().map_while(Result::ok) {
        let ExportTarget::Address { address } = export.target() else { continue };
        if let Some(size) = sizes.get(&address.wrapping_sub(file.relative_address_base())) {
            matcher.offer(address, *size, || {
                Some(String::from_utf8_lossy(export.name().into_name()?).into_owned().into())
            });
        }
    }
}
