//! Writes the smallest ELF, Mach-O and PE files that have symbols. None holds any code.

/// A name, an offset from the start of the image, and a size.
pub type Symbol<'a> = (&'a str, u64, u64);

/// The code of every file lies between these offsets.
pub const CODE_START: u64 = 0x1000;
pub const CODE_END: u64 = 0x3000;

/// Little-endian fields; each digit of `widths` is one's length in bytes.
fn pack(widths: &str, values: &[u64]) -> Vec<u8> {
    assert_eq!(widths.len(), values.len());
    widths
        .bytes()
        .zip(values)
        .flat_map(|(width, value)| value.to_le_bytes()[..(width - b'0').into()].to_vec())
        .collect()
}

fn padded(bytes: impl AsRef<[u8]>, length: usize) -> Vec<u8> {
    let mut bytes = bytes.as_ref().to_vec();
    bytes.resize(length, 0);
    bytes
}

fn add_string(table: &mut Vec<u8>, text: &str) -> u64 {
    let at = table.len();
    table.extend(text.bytes().chain([0]));
    at as u64
}

#[derive(Clone, Copy, Default)]
pub struct Elf<'a> {
    pub symbols: &'a [Symbol<'a>],
    /// The address of an executable that is not position-independent.
    pub fixed_base: Option<u64>,
    /// How far the code's address is above its offset in the file, as LLD lays files out.
    pub shift: u64,
    /// Only `.dynsym`, no `.symtab`.
    pub stripped: bool,
    pub build_id: Option<[u8; 4]>,
    /// A debug file's name and CRC-32.
    pub debug_link: Option<(&'a str, u32)>,
}

impl Elf<'_> {
    pub fn bytes(self) -> Vec<u8> {
        let base = self.fixed_base.unwrap_or(0);
        let (mut strings, mut symbols) = (vec![0], vec![0; 24]);
        for (name, at, size) in self.symbols {
            symbols
                .extend(pack("411288", &[add_string(&mut strings, name), 0x12, 0, 1, base + self.shift + at, *size]));
        }
        let (table, kind) = if self.stripped { (".dynsym", 11) } else { (".symtab", 2) };
        let mut sections = vec![(".text", 1, Vec::new()), (table, kind, symbols)];
        if let Some(id) = self.build_id {
            sections.push((".note.gnu.build-id", 7, [&pack("444", &[4, 4, 3])[..], b"GNU\0", &id].concat()));
        }
        if let Some((name, checksum)) = self.debug_link {
            let name = padded(name, (name.len() + 1).next_multiple_of(4));
            sections.push((".gnu_debuglink", 1, [name, pack("4", &[checksum.into()])].concat()));
        }
        let mut sections: Vec<_> =
            sections.into_iter().map(|(name, kind, data)| (add_string(&mut strings, name), kind, data)).collect();
        sections.push((0, 3, strings));

        let (last, body_start) = (sections.len() as u64, 64 + 2 * 56);
        let (mut body, mut headers) = (Vec::new(), vec![0; 64]);
        for (name, kind, data) in sections {
            let (at, size) = (body_start + body.len() as u64, data.len() as u64);
            headers.extend(pack("4488884488", &[name, kind, 0, 0, at, size, last, 1, 4, 24]));
            body.extend(padded(&data, data.len().next_multiple_of(8)));
        }
        let (kind, headers_at) = (if self.fixed_base.is_some() { 2 } else { 3 }, body_start + body.len() as u64);
        let (code, size) = (base + self.shift + CODE_START, CODE_END - CODE_START - 0x80);
        [
            padded(b"\x7fELF\x02\x01\x01", 16),
            pack("2248884222222", &[kind, 62, 1, 0, 64, headers_at, 0, 64, 56, 2, 64, last + 1, last]),
            pack("44888888", &[1, 4, 0, base, base, 0x100, 0x100, 0x1000]),
            pack("44888888", &[1, 5, CODE_START, code, code, size, size, 0x1000]),
            body,
            headers,
        ]
        .concat()
    }
}

/// Mach-O has no sizes. A stripped file has only global symbols.
pub fn mach_o(symbols: &[Symbol<'_>], stripped: bool) -> Vec<u8> {
    const BASE: u64 = 1 << 32;
    let (mut strings, mut table) = (vec![0], Vec::new());
    for (name, at, _) in symbols {
        let name = add_string(&mut strings, &format!("_{name}"));
        table.extend(pack("41128", &[name, 0x0e | u64::from(stripped), 1, 0, BASE + at]));
    }
    let table_at = 32 + 152 + 24;
    [
        pack("44444444", &[0xfeed_facf, 0x0100_0007, 3, 2, 2, 152 + 24, 0, 0]),
        pack("44", &[0x19, 152]),
        padded("__TEXT", 16),
        pack("88884444", &[BASE, CODE_END, 0, 0, 5, 5, 1, 0]),
        padded("__text", 16),
        padded("__TEXT", 16),
        pack("8844444444", &[BASE + CODE_START, CODE_END - CODE_START, 0, 0, 0, 0, 0x8000_0400, 0, 0, 0]),
        pack("444444", &[2, 24, table_at, symbols.len() as u64, table_at + table.len() as u64, strings.len() as u64]),
        table,
        strings,
    ]
    .concat()
}

/// An x64 image of `CODE_END` bytes, with exports and an unwind table.
pub fn pe(symbols: &[Symbol<'_>]) -> Vec<u8> {
    const EXPORTS: u64 = 0x200;
    const UNWIND: u64 = 0x400;
    let count = symbols.len() as u64;
    let (addresses_at, names_at, ordinals_at) = (EXPORTS + 40, EXPORTS + 40 + 4 * count, EXPORTS + 40 + 8 * count);
    let [mut addresses, mut names, mut ordinals, mut strings, mut unwind] = [const { Vec::new() }; 5];
    for ((name, at, size), ordinal) in symbols.iter().zip(0..) {
        addresses.extend(pack("4", &[*at]));
        names.extend(pack("4", &[ordinals_at + 2 * count + add_string(&mut strings, name)]));
        ordinals.extend(pack("2", &[ordinal]));
        unwind.extend(pack("444", &[*at, at + size, 0]));
    }
    let directory = pack("4444444444", &[0, 0, 0, 0, 1, count, count, addresses_at, names_at, ordinals_at]);
    let section = |name, at, size| [padded(name, 8), padded(pack("4444", &[size, at, size, at]), 32)].concat();
    let headers = [
        padded("MZ", 60),
        pack("44", &[64, 0x4550]),
        pack("2244422", &[0x8664, 2, 0, 0, 0, 240, 0x22]),
        padded(pack("2", &[0x20b]), 24),
        padded(pack("8448844", &[0x1_4000_0000, 0x200, 0x200, 0, 0, CODE_END, 0x200]), 84),
        padded(pack("444", &[16, EXPORTS, 0x200]), 4 + 16 * 8),
        section(".edata", EXPORTS, 0x200),
        section(".pdata", UNWIND, 12 * count),
    ];
    let exports = [directory, addresses, names, ordinals, strings];
    [padded(headers.concat(), 0x200), padded(exports.concat(), 0x200), unwind].concat()
}
