//! glibc sleeps on locks and conditions in functions that it does not export, so a stripped one has
//! no name for the commonest wait. The instructions at the sampled address give it away.

use object::{Architecture, File, Object, ObjectSegment, ReadRef};

pub(crate) const NAME: &str = "(futex call)";

const MAX_LIBC_BYTES: u64 = 4 << 20;
/// `mov eax, SYS_futex; syscall`
const X64_CALL: [u8; 7] = [0xb8, 0xca, 0, 0, 0, 0x0f, 0x05];

/// An interrupted thread is sampled after its `syscall` or, if that is to be restarted, at it.
pub(super) fn is_call_at<'d, R: ReadRef<'d>>(file: &File<'d, R>, address: u64) -> bool {
    let length = X64_CALL.len() as u64;
    let around =
        || file.segments().find_map(|segment| segment.data_range(address.checked_sub(length)?, length + 2).ok()?);
    // Looking reads a whole segment, which is only worth it where a name is missing from libc.
    let is_stripped_libc =
        file.symbol_table().is_none() && file.segments().all(|segment| segment.size() < MAX_LIBC_BYTES);
    file.architecture() == Architecture::X86_64
        && is_stripped_libc
        && around().is_some_and(|bytes| bytes.starts_with(&X64_CALL) || bytes.ends_with(&X64_CALL))
}
