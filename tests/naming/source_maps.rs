//! Original files, positions and names.

use std::fs;
use std::io::Write;
use std::time::{Duration, UNIX_EPOCH};

use tempfile::tempdir;
use v8prof::Store;

use crate::common::LogBuilder;
use crate::{escape, import_with, note, offset, rows, script};

const CODE: &str = "function n(t){return t.value}";
const FUNCTION: &str = "SELECT name, line, col FROM function_ticks";

/// Maps `n`, `(` and `value` of `CODE` to 3:10, 3:16 and 5:7 of the original.
fn map() -> String {
    map_of_columns([9, 10, 23])
}

fn map_of_columns([name, parameters, value]: [u32; 3]) -> String {
    let mut builder = sourcemap::SourceMapBuilder::new(None);
    builder.add(0, name, 2, 9, Some("../src/main.ts"), Some("lookUp"), false);
    builder.add(0, parameters, 2, 15, Some("../src/main.ts"), None, false);
    builder.add(0, value, 4, 6, Some("../src/main.ts"), None, false);
    let mut json = Vec::new();
    builder.into_sourcemap().to_writer(&mut json).unwrap();
    String::from_utf8(json).unwrap()
}

fn inline(map: &str) -> String {
    format!("data:application/json;base64,{}", data_encoding::BASE64.encode(map.as_bytes()))
}

fn text(map_url: &str) -> String {
    format!("{CODE}\n//# sourceMappingURL={map_url}\n")
}

/// A tick and a deopt at `value`.
fn log(path: &str, map_url: &str) -> LogBuilder {
    let (value, field) = (offset(CODE, "value"), escape(path));
    script(LogBuilder::new(), 1, path, &text(map_url))
        .function(&format!("n {field}:1:11"), 0x1000..0x1100, "*")
        .line(&format!("code-source-info,0x1000,1,10,{},C0O{value},,", CODE.len()))
        .tick(0x1010)
        .line(&format!("code-deopt,{{time}},256,0x1000,-1,{value},deopt-eager,<{field}:1:{}>,wrong map", value + 1))
}

/// Imports the log of `out.js`, with these files beside the script.
fn import_beside(files: &[(&str, &str)]) -> Store {
    let folder = tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    log(folder.path().join("out.js").to_str().unwrap(), "out.js.map").import()
}

#[track_caller]
fn assert_unmapped(mut store: Store, cause: &str) {
    assert_eq!(rows(&mut store, FUNCTION), ["n,1,11"]);
    let note = note(&mut store, "source_map");
    assert!(note.contains(cause), "{note}");
}

#[test]
fn functions_lines_and_deopts_show_the_original() {
    let mut store = log("/app/dist/out.js", &inline(&map())).import();
    assert_eq!(rows(&mut store, FUNCTION), ["lookUp,3,16"]);
    assert_eq!(rows(&mut store, "SELECT script, line, ticks FROM line_ticks"), ["/app/src/main.ts,5,1"]);
    assert_eq!(rows(&mut store, "SELECT name, script, line, col FROM deopt_sites"), ["lookUp,/app/src/main.ts,5,7"]);
    assert_eq!(rows(&mut store, "SELECT generated_name, generated_line, generated_col FROM functions"), ["n,1,11"]);
    assert_eq!(rows(&mut store, "SELECT generated_line, generated_col FROM deopt_frames"), ["1,24"]);
}

#[test]
fn a_map_in_a_file_works_with_or_without_the_script() {
    assert_eq!(rows(&mut import_beside(&[("out.js.map", &map())]), FUNCTION), ["lookUp,3,16"]);
    let mut store = import_beside(&[("out.js.map", &map()), ("out.js", &text("out.js.map"))]);
    assert_eq!(rows(&mut store, FUNCTION), ["lookUp,3,16"]);
}

#[test]
fn a_bundled_dependency_keeps_its_package() {
    let map = map().replace("../src/", "../node_modules/dep/");
    let mut store = log("/app/dist/out.js", &inline(&map)).import();
    assert_eq!(rows(&mut store, "SELECT package, own_ticks FROM package_ticks"), ["dep,1"]);
}

#[test]
fn the_name_of_a_neighbouring_token_is_not_taken() {
    let mut store = log("/app/out.js", &inline(&map_of_columns([0, 10, 23]))).import();
    assert_eq!(rows(&mut store, FUNCTION), ["n,3,16"]);
}

#[test]
fn a_missing_or_broken_map_is_a_note() {
    assert_unmapped(import_beside(&[]), "cannot read");
    assert_unmapped(import_beside(&[("out.js.map", "{\"version\":3,")]), "broken");
    assert_unmapped(log("/app/out.js", "data:application/json;base64,!!").import(), "broken");
}

#[test]
fn a_stale_map_is_a_note() {
    assert_unmapped(import_beside(&[("out.js.map", &map()), ("out.js", "rebuilt()")]), "rebuilt after");
    assert_unmapped(import_beside(&[("out.js.map", &map_of_columns([3, 17, 90]))]), "do not line up");
}

#[test]
fn a_map_on_a_server_is_never_fetched() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let url = format!("http://{}/out.js.map", server.local_addr().unwrap());
    assert_unmapped(log("/app/out.js", &url).import(), "never fetched");
    assert!(server.accept().is_err());
}

#[test]
fn maps_can_be_turned_off() {
    let mut store = import_with(&log("/app/out.js", &inline(&map())), |options| options.no_source_maps = true);
    assert_eq!(rows(&mut store, FUNCTION), ["n,1,11"]);
    assert_eq!(note(&mut store, "source_map"), "");
}

/// It has a word at each of the places that `map` leads to.
const ORIGINAL: &str = "\n\nfunction lookUp(entry) {\n  return entry\n     .value;\n}\n";

/// The text that is stored of `main.ts`, which was written so many seconds after its map.
fn original_text(original: &str, age_s: i64, map_url: &str, trusted: bool) -> Vec<String> {
    let folder = tempdir().unwrap();
    let map = map().replace("../src/", "");
    let map_url = if map_url == "inline" { inline(&map) } else { map_url.into() };
    for (name, text, age_s) in [("out.js", &*text(&map_url), 0), ("out.js.map", &map, 0), ("main.ts", original, age_s)]
    {
        let mut file = fs::File::create(folder.path().join(name)).unwrap();
        file.write_all(text.as_bytes()).unwrap();
        file.set_modified(UNIX_EPOCH + Duration::from_secs((1_000_000_000 + age_s) as u64)).unwrap();
    }
    let log = log(folder.path().join("out.js").to_str().unwrap(), &map_url);
    let store = import_with(&log, |options| options.trusted = trusted);
    let sql = "SELECT text FROM sources JOIN scripts ON source_id = sources.id WHERE path LIKE '%main.ts'";
    store.connection().prepare(sql).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

#[test]
fn an_original_that_the_map_lacks_is_read_from_disk_unless_it_was_edited() {
    assert_eq!(original_text(ORIGINAL, -1, "out.js.map", true), [ORIGINAL]);
    assert_eq!(original_text(ORIGINAL, 1, "out.js.map", true), [""; 0]);
    assert_eq!(original_text(&format!("\n{ORIGINAL}"), -1, "out.js.map", true), [""; 0]);
}

#[test]
fn only_a_trusted_log_can_name_a_file_to_be_stored() {
    assert_eq!(original_text(ORIGINAL, -1, "out.js.map", false), [""; 0]);
    assert_eq!(original_text(ORIGINAL, -1, "inline", false), [""; 0]);
    assert_eq!(original_text(ORIGINAL, -1, "inline", true), [ORIGINAL]);
}
