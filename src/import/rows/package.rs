//! Works out whose code a script is, from its URL alone.

/// Node's own modules up to 14, other than `internal/…` and `_…`, without their `.js`.
const CORE_MODULES: &str = "assert async_hooks bootstrap_node buffer child_process cluster console constants crypto \
    dgram diagnostics_channel dns domain events fs http http2 https inspector module net node os path perf_hooks \
    process punycode querystring readline repl stream string_decoder timers tls trace_events tty url util v8 vm \
    wasi worker_threads zlib";

pub(super) fn package_of(url: &str, has_bare_core_modules: bool) -> String {
    let parts: Vec<&str> = url.split(['/', '\\']).collect();
    let is_core = |name: &str| name.starts_with('_') || CORE_MODULES.split(' ').any(|core| core == name);
    let is_bare_core = matches!(parts[..], ["internal", _, ..])
        || matches!(parts[..], [file] | [file, "promises.js"] if is_core(file.trim_end_matches(".js")));
    if url.starts_with("node:") || (has_bare_core_modules && is_bare_core) {
        return "(node)".into();
    }
    if url.starts_with("ext:") || url.starts_with("deno:") {
        return "(deno)".into();
    }
    if parts.last() == Some(&"v8prof-preload.js") {
        return "(v8prof)".into();
    }
    if url.starts_with("native ") {
        return "(v8)".into();
    }
    // The innermost node_modules also covers pnpm's store and Yarn's zip files.
    let installed = parts.iter().rposition(|part| *part == "node_modules").map(|at| &parts[at + 1..]);
    let package = match installed {
        Some(below) => name_at(below).filter(|(_, rest)| !rest.is_empty()).map(|(name, _)| name),
        None => versioned(url, &parts),
    };
    package.unwrap_or_else(|| "(app)".into())
}

/// A package name at the start of `parts`, without `@version`, and the parts after it.
fn name_at<'a>(parts: &'a [&'a str]) -> Option<(String, &'a [&'a str])> {
    let bare = |name: &'a str| name.split('@').next().unwrap_or(name);
    match parts {
        [scope, name, rest @ ..] if scope.starts_with('@') => Some((format!("{scope}/{}", bare(name)), rest)),
        [name, rest @ ..] if !bare(name).is_empty() => Some((bare(name).into(), rest)),
        _ => None,
    }
}

/// Deno's specifiers, its cache (`npm/HOST/NAME/VERSION`), and URLs with a version in them.
fn versioned(url: &str, parts: &[&str]) -> Option<String> {
    if let Some(specifier) = url.strip_prefix("npm:").or_else(|| url.strip_prefix("jsr:")) {
        let parts: Vec<&str> = specifier.trim_start_matches('/').split('/').collect();
        return Some(name_at(&parts)?.0);
    }
    let is_version = |text: &str| text.starts_with(|first: char| first.is_ascii_digit()) && text.contains('.');
    let is_remote = url.starts_with("https://") || url.starts_with("http://");
    (3..parts.len()).find_map(|at| {
        let (name, rest) = name_at(&parts[at..])?;
        let last = parts[parts.len() - rest.len() - 1];
        let in_folder = rest.first().is_some_and(|next| is_version(next));
        let is_cached = parts[at - 2] == "npm" && parts[at - 1].contains('.') && in_folder;
        let is_pinned = last.split_once('@').is_some_and(|(_, version)| is_version(version.trim_start_matches('v')));
        (is_cached || (is_remote && (is_pinned || (in_folder && name.starts_with('@'))))).then_some(name)
    })
}
