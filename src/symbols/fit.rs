//! Decides whether a file is the one that was running. A wrong name is worse than none.

use super::binary::Binary;
use super::lookup::Matcher;
use super::{Request, Symbol};

/// Linker stubs and some assembly have no sized symbol, so a few samples may miss.
const MIN_COVERED_SHARE: f64 = 0.75;
const MIN_SAMPLES_TO_JUDGE: usize = 8;

/// Looks the addresses up, provided that the builtins and the samples lie where the file says.
pub(super) fn checked_symbols<'d>(
    file: &impl Binary<'d>,
    bias: u64,
    request: &Request<'_>,
) -> Result<Vec<Option<Symbol>>, &'static str> {
    let builtin_addresses = request.builtins.iter().map(|builtin| &builtin.0);
    let wanted: Vec<u64> = request.addresses.iter().chain(builtin_addresses).map(|pc| pc.wrapping_sub(bias)).collect();
    let mut matcher = Matcher::new(&wanted);
    file.offer_symbols(&mut matcher);
    let mut found = matcher.found;

    for (symbol, (address, name)) in found.drain(request.addresses.len()..).zip(request.builtins) {
        let Some(symbol) = symbol.filter(|symbol| !symbol.name.contains("embedded_blob")) else { continue };
        if symbol.start != address.wrapping_sub(bias) || !symbol.name.ends_with(name) {
            return Err("is another build: V8's builtins lie elsewhere in it");
        }
    }
    let covered = found.iter().flatten().count();
    if file.names_every_function()
        && found.len() >= MIN_SAMPLES_TO_JUDGE
        && (covered as f64) < MIN_COVERED_SHARE * found.len() as f64
    {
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
