//! Turns linker names into names that people read.

use std::sync::Arc;

use msvc_demangler::DemangleFlags;

#[derive(Clone, PartialEq)]
pub(crate) struct Symbol {
    /// Without parameters and template arguments, so overloads and instances add up.
    pub name: Arc<str>,
    /// As the linker has it, unless the name comes from the instructions.
    pub mangled: Option<Arc<str>>,
}

impl Symbol {
    pub(super) fn demangle(mangled: &str) -> Self {
        Self { name: short_name(mangled).into(), mangled: Some(mangled.into()) }
    }
}

fn short_name(mangled: &str) -> String {
    // A C++ name without parameters also passes for Rust; only Rust's end in a hash.
    let is_rust = mangled.starts_with("_R") || mangled.contains("17h");
    if let Some(name) = rustc_demangle::try_demangle(mangled).ok().filter(|_| is_rust) {
        return format!("{name:#}");
    }
    if mangled.starts_with('?') {
        let name = msvc_demangler::demangle(mangled, DemangleFlags::NAME_ONLY);
        return name.map_or_else(|_| mangled.into(), |name| without_template_arguments(&name));
    }
    // `f.cold` and `f.part.0` are pieces of `f`; `@` starts a version.
    let whole = mangled.split(['.', '@']).next().filter(|name| !name.is_empty()).unwrap_or(mangled);
    let options = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
    let symbol = cpp_demangle::Symbol::new(whole).ok().filter(|_| whole.starts_with("_Z"));
    match symbol.and_then(|symbol| symbol.demangle_with_options(&options).ok()) {
        Some(name) => without_template_arguments(&name.replace("(anonymous namespace)::", "")),
        None => whole.into(),
    }
}

fn without_template_arguments(name: &str) -> String {
    let mut short = String::new();
    let mut depth = 0usize;
    for character in name.chars() {
        match character {
            '<' if depth > 0 || !short.trim_end_matches(['<', '>', '-', '=']).ends_with("operator") => depth += 1,
            '>' if depth > 0 => depth -= 1,
            _ if depth == 0 => short.push(character),
            _ => {}
        }
    }
    short.trim_end().into()
}
