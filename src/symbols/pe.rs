//! Windows libraries, as far as their exports go.

use foldhash::HashMap;
use object::{Architecture, ExportTarget, File, LittleEndian, Object, ObjectSection};

use super::Library;
use super::binary::{Binary, Data};
use super::lookup::Matcher;

pub(super) struct Pe<'d>(pub File<'d, Data<'d>>);

impl<'d> Binary<'d> for Pe<'d> {
    fn load_bias(&self, library: &Library) -> Option<u64> {
        let size = match &self.0 {
            File::Pe32(file) => file.nt_headers().optional_header.size_of_image,
            File::Pe64(file) => file.nt_headers().optional_header.size_of_image,
            _ => return None,
        };
        (library.extent()? == u64::from(size.get(LittleEndian)))
            .then(|| library.start.wrapping_sub(self.0.relative_address_base()))
    }

    /// Exports have no size, and are sparse. The unwind table says where each function ends.
    fn offer_symbols(&self, matcher: &mut Matcher<'d>) -> Option<()> {
        let file = &self.0;
        let unwind =
            file.section_by_name(".pdata").filter(|_| file.architecture() == Architecture::X86_64)?.data().ok()?;
        let words: Vec<u64> = unwind.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word).into()).collect();
        let sizes: HashMap<u64, u64> =
            words.chunks_exact(3).map(|entry| (entry[0], entry[1].saturating_sub(entry[0]))).collect();
        for export in file.exports().ok()?.map_while(Result::ok) {
            let ExportTarget::Address { address } = export.target() else { continue };
            if let Some(size) = sizes.get(&address.wrapping_sub(file.relative_address_base())) {
                matcher.offer(address, *size, || {
                    Some(String::from_utf8_lossy(export.name().into_name()?).into_owned().into())
                });
            }
        }
        Some(())
    }
}
