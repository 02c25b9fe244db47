//! What the three formats of native library have in common.

use std::fs::File;

use object::read::{ReadCache, ReadCacheRange};

use super::Library;
use super::lookup::Matcher;

/// A file, or one architecture's part of it, read on demand.
pub(super) type Data<'d> = ReadCacheRange<'d, File>;

pub(super) fn whole(file: &ReadCache<File>) -> Data<'_> {
    file.range(0, object::ReadRef::len(file).unwrap_or(0))
}

pub(super) trait Binary<'d> {
    /// What to subtract from a sampled address to get the file's, if the mapped extent fits.
    fn load_bias(&self, library: &Library) -> Option<u64>;

    /// `None` if the file has no symbols that can be used.
    fn offer_symbols(&self, matcher: &mut Matcher<'d>) -> Option<()>;

    fn names_every_function(&self) -> bool {
        false
    }
}
