//! glibc sleeps on locks and conditions in functions that it does not export, so a stripped one has
//! no name for the commonest wait. The instructions at the sampled address give it away.

use object::read::elf::FileHeader;

use super::Symbol;
use super::elf::Elf;

pub(crate) const NAME: &str = "(futex call)";

/// `mov eax, SYS_futex; syscall`
const X64_CALL: [u8; 7] = [0xb8, 0xca, 0, 0, 0, 0x0f, 0x05];
const SYSCALL_BYTES: u64 = 2;

/// An interrupted thread is sampled after its `syscall` or, if that is to be restarted, at it.
pub(super) fn call_at<H: FileHeader>(file: &Elf<'_, H>, address: u64) -> Option<Symbol> {
    let length = X64_CALL.len() as u64;
    let code = file.x64_code(address.checked_sub(length)?, length + SYSCALL_BYTES)?;
    (code.starts_with(&X64_CALL) || code.ends_with(&X64_CALL)).then(|| Symbol { name: NAME.into(), mangled: None })
}
