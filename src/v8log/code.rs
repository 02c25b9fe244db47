//! The `code-creation` record.

use bstr::ByteSlice;

use super::fields::{Fields, address, unquote};
use super::{Dialect, Text};
use crate::model::{MarkKind, Tier};

pub(crate) struct CodeCreation<'a> {
    pub tag: &'a [u8],
    /// V8's `CodeKind`, which is renumbered often.
    pub kind: Option<i64>,
    pub time_us: Option<i64>,
    pub address: u64,
    pub size: u64,
    pub name: &'a [u8],
    pub quoted: bool,
    /// The address of the SharedFunctionInfo, common to all tiers of a function.
    pub sfi: Option<u64>,
    pub marker: &'a [u8],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CodeKind {
    Js,
    Wasm,
    RegExp,
    /// Builtins, bytecode handlers, stubs and inline-cache code.
    Builtin,
}

const MARK_PREFIXES: [(&str, MarkKind); 3] =
    [("mark:", MarkKind::Instant), ("mark-start:", MarkKind::Start), ("mark-end:", MarkKind::End)];
const RUN_PREFIX: &str = "v8prof-run:";

impl<'a> CodeCreation<'a> {
    pub(super) fn parse(mut fields: Fields<'a>, dialect: Dialect) -> Option<Self> {
        let tag = fields.next()?;
        // Old logs lack the time, and the oldest the kind too.
        let kind = if fields.at_address() { None } else { Some(fields.number()?) };
        let time_us = if fields.at_address() { None } else { Some(fields.number()?) };
        // V8 keeps a size in 32 bits; larger ones would overflow the sums in reports.
        let (address, size) = (fields.address()?, u64::from(fields.number::<u32>()?));
        address.checked_add(size)?;
        let mut code =
            Self { tag, kind, time_us, address, size, name: fields.rest(), quoted: false, sfi: None, marker: b"" };
        if code.has_function_tag() {
            code.take_tail();
        }
        code.quoted = dialect.may_quote() && code.name.starts_with(b"\"");
        if code.quoted {
            code.name = unquote(code.name);
        }
        Some(code)
    }

    /// Names may hold raw commas, so the last two fields are taken from the right.
    fn take_tail(&mut self) -> Option<()> {
        let (rest, marker) = self.name.rsplit_once_str(",")?;
        let (name, sfi) = rest.rsplit_once_str(",")?;
        self.sfi = Some(address(sfi).filter(|_| sfi.starts_with(b"0x") && marker.len() <= 8)?);
        (self.name, self.marker) = (name, marker);
        Some(())
    }

    pub fn has_function_tag(&self) -> bool {
        let tag = self.tag.strip_prefix(b"Native").unwrap_or(self.tag);
        matches!(tag, b"JS" | b"LazyCompile" | b"Function" | b"Script" | b"Eval" | b"InterpretedFunction")
    }

    /// The name may go on in the next line.
    pub(super) fn lacks_tail(&self) -> bool {
        self.has_function_tag() && self.sfi.is_none()
    }

    /// What follows `prefix` in the name of a script that was run only to get a message into the log.
    fn message(&self, prefix: &str, dialect: Dialect) -> Option<String> {
        let name = self.name.strip_prefix(b" ")?.strip_suffix(b":1:1").filter(|_| self.tag == b"Script")?;
        Some(Text::Path.decode(name.strip_prefix(prefix.as_bytes())?, dialect))
    }

    pub fn as_mark(&self, dialect: Dialect) -> Option<(MarkKind, String)> {
        MARK_PREFIXES.iter().find_map(|(prefix, kind)| Some((*kind, self.message(prefix, dialect)?)))
    }

    /// The JSON in which `record`'s preload says what this isolate is.
    pub fn as_run_description(&self, dialect: Dialect) -> Option<String> {
        let encoded = self.message(RUN_PREFIX, dialect)?;
        Some(percent_encoding::percent_decode_str(&encoded).decode_utf8_lossy().into())
    }

    pub(super) fn is_message_script(name: &[u8]) -> bool {
        MARK_PREFIXES.iter().map(|mark| mark.0).chain([RUN_PREFIX]).any(|prefix| name.starts_with(prefix.as_bytes()))
    }

    pub fn is_osr(&self) -> bool {
        self.marker.starts_with(b"o")
    }

    /// `builtin_kind` is the `kind` of this log's builtins; Wasm's has always been two above it.
    pub fn classify(&self, dialect: Dialect, builtin_kind: i64) -> (CodeKind, Tier) {
        match self.tag {
            b"Builtin" | b"Callback" => return (CodeKind::Builtin, Tier::Builtin),
            b"BytecodeHandler" => return (CodeKind::Builtin, Tier::Handler),
            b"RegExp" => return (CodeKind::RegExp, Tier::RegExp),
            _ if !self.has_function_tag() => return (CodeKind::Builtin, Tier::Stub),
            _ => {}
        }
        let marker = self.marker.strip_prefix(b"o").unwrap_or(self.marker);
        let marker = marker.strip_suffix(b"'").unwrap_or(marker);
        let is_wasm = self.kind == Some(builtin_kind.saturating_add(2)) && marker != b"~";
        match marker {
            b"*" if is_wasm => (CodeKind::Wasm, Tier::Turbofan),
            _ if is_wasm && dialect.always_quotes() => (CodeKind::Wasm, Tier::Turbofan),
            _ if is_wasm => (CodeKind::Wasm, Tier::Liftoff),
            // Old V8s list their builtins again, as the functions that scripts see.
            b"" if self.kind == Some(builtin_kind) && dialect.may_quote() => (CodeKind::Builtin, Tier::Builtin),
            b"" | b"~" if dialect.has_ignition() => (CodeKind::Js, Tier::Interpreter),
            b"" | b"~" => (CodeKind::Js, Tier::FullCodegen),
            b"^" => (CodeKind::Js, Tier::Baseline),
            b"+" if dialect.plus_means_turboprop() => (CodeKind::Js, Tier::Turboprop),
            b"+" => (CodeKind::Js, Tier::Maglev),
            b"*" if dialect.has_ignition() => (CodeKind::Js, Tier::Turbofan),
            b"*" => (CodeKind::Js, Tier::Crankshaft),
            _ => (CodeKind::Js, Tier::Unknown),
        }
    }
}
