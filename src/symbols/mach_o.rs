//! macOS libraries.

use object::{File, Object, ObjectSection, ObjectSymbol};

use super::Library;
use super::binary::{Binary, Data};
use super::lookup::Matcher;

pub(super) struct MachO<'d>(pub File<'d, Data<'d>>);

impl<'d> Binary<'d> for MachO<'d> {
    fn load_bias(&self, library: &Library) -> Option<u64> {
        let text = self.0.section_by_name("__text").filter(|text| Some(text.size()) == library.extent())?;
        Some(library.start.wrapping_sub(text.address()))
    }

    /// Symbols have no size: each ends at the next.
    fn offer_symbols(&self, matcher: &mut Matcher<'d>) -> Option<()> {
        let text = self.0.section_by_name("__text")?;
        let mut symbols: Vec<_> =
            self.0.symbols().filter(|symbol| symbol.section_index() == Some(text.index())).collect();
        // Stripping leaves only exports, and the gaps between those belong to other functions.
        if symbols.iter().all(ObjectSymbol::is_global) {
            return None;
        }
        symbols.sort_by_key(ObjectSymbol::address);
        let ends =
            symbols.iter().skip(1).map(ObjectSymbol::address).chain([text.address().saturating_add(text.size())]);
        for (symbol, end) in symbols.iter().zip(ends) {
            let name = || symbol.name().ok().map(|name| name.strip_prefix('_').unwrap_or(name).into());
            matcher.offer(symbol.address(), end.saturating_sub(symbol.address()), name);
        }
        Some(())
    }
}
