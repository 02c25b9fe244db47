//! Native symbols, and the checks that keep another build's names out.

use std::fs;
use std::ops::Range;

use tempfile::tempdir;
use v8prof::Store;

use crate::binaries::{CODE_END, CODE_START, Elf, Symbol, mach_o, pe};
use crate::common::LogBuilder;
use crate::{SELF_TICKS, escape, import_with, note, rows};

pub const BASE: u64 = 0x7f00_0000_0000;
pub const MAPPED: Range<u64> = BASE..BASE + CODE_END;
const SYMBOLS: &[Symbol<'_>] = &[("first", 0x1000, 0x100), ("second", 0x1200, 0x100)];
const NAMED: [&str; 2] = ["first,native,1", "second,native,1"];
const UNNAMED: [&str; 1] = ["libx.so,library,2"];

pub fn library(path: &str, mapped: Range<u64>) -> LogBuilder {
    LogBuilder::new().line(&format!("shared-library,{},{:#x},{:#x},0", escape(path), mapped.start, mapped.end))
}

/// A tick in each of `SYMBOLS`, for an image at `base`.
fn two_ticks(mapped: Range<u64>, base: u64) -> LogBuilder {
    library("/absent/libx.so", mapped).tick(base + 0x1000).tick(base + 0x12ff)
}

/// Imports with these files in the `--symbols` folder.
pub fn import_beside(log: &LogBuilder, files: &[(&str, Vec<u8>)]) -> Store {
    let folder = tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    import_with(log, |options| options.symbol_folders.push(folder.path().into()))
}

fn names(log: &LogBuilder, file: Vec<u8>) -> Vec<String> {
    rows(&mut import_beside(log, &[("libx.so", file)]), SELF_TICKS)
}

fn elf() -> Elf<'static> {
    Elf { symbols: SYMBOLS, ..Elf::default() }
}

#[test]
fn every_layout_of_elf_gives_names() {
    let log = two_ticks(MAPPED, BASE);
    assert_eq!(names(&log, elf().bytes()), NAMED);
    assert_eq!(names(&log, Elf { stripped: true, ..elf() }.bytes()), NAMED);
    assert_eq!(names(&log, Elf { shift: 0x1000, ..elf() }.bytes()), NAMED);
    let log = two_ticks(0x40_0000..0x40_0000 + CODE_END, 0x40_0000);
    assert_eq!(names(&log, Elf { fixed_base: Some(0x40_0000), ..elf() }.bytes()), NAMED);
}

#[test]
fn node_8_logs_a_mapping_without_subtracting_its_offset() {
    assert_eq!(names(&two_ticks(BASE + CODE_START..MAPPED.end, BASE), elf().bytes()), NAMED);
}

#[test]
fn the_file_at_the_logged_path_needs_no_option() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("libx.so");
    fs::write(&path, elf().bytes()).unwrap();
    let mut store = library(path.to_str().unwrap(), MAPPED).tick(BASE + 0x1010).import();
    assert_eq!(rows(&mut store, SELF_TICKS), ["first,native,1"]);
}

#[test]
fn a_pc_past_the_end_of_a_symbol_gets_the_library() {
    let log = library("/absent/libx.so", MAPPED).tick(BASE + 0x10ff).tick(BASE + 0x1100);
    assert_eq!(names(&log, elf().bytes()), ["first,native,1", "libx.so,library,1"]);
}

#[test]
fn mach_o_gives_names_unless_it_is_stripped() {
    let log = two_ticks(BASE + CODE_START..MAPPED.end, BASE);
    assert_eq!(names(&log, mach_o(SYMBOLS, false)), NAMED);
    assert_eq!(names(&log, mach_o(SYMBOLS, true)), UNNAMED);
}

#[test]
fn pe_exports_end_where_the_unwind_table_says() {
    let log = library(r"C:\nodejs\node.exe", MAPPED).tick(BASE + 0x1000).tick(BASE + 0x1100).tick(BASE + 0x1200);
    let file = pe(&[("?Run@Script@v8@@QEAAXXZ", 0x1000, 0x100), ("uv_run", 0x1200, 0x100)]);
    assert_eq!(
        rows(&mut import_beside(&log, &[("node.exe", file)]), SELF_TICKS),
        ["node.exe,library,1", "uv_run,native,1", "v8::Script::Run,native,1"]
    );
}

#[test]
fn names_are_demangled_and_short() {
    for (mangled, short) in [
        ("_ZN2v88internal7Scanner4NextEv", "v8::internal::Scanner::Next"),
        ("_ZN3BoxIiE3getEv.cold", "Box::get"),
        ("_ZN12_GLOBAL__N_14workEi", "work"),
        ("_ZN3BoxlsEi", "Box::operator<<"),
        ("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"),
        ("_RNvC5hello4main", "hello::main"),
    ] {
        let log = library("/absent/libx.so", MAPPED).tick(BASE + 0x1000);
        let file = Elf { symbols: &[(mangled, 0x1000, 8)], ..elf() }.bytes();
        let mut store = import_beside(&log, &[("libx.so", file)]);
        assert_eq!(rows(&mut store, "SELECT name, symbol FROM functions"), [format!("{short},{mangled}")]);
    }
}

#[test]
fn a_debug_file_counts_only_with_the_same_build_id() {
    let stripped = Elf { stripped: true, build_id: Some([0xab, 1, 2, 3]), ..Elf::default() };
    let with = |build_id| {
        let debug = Elf { build_id: Some(build_id), ..elf() };
        let files = [("libx.so", stripped.bytes()), (".build-id/ab/010203.debug", debug.bytes())];
        rows(&mut import_beside(&two_ticks(MAPPED, BASE), &files), SELF_TICKS)
    };
    assert_eq!(with([0xab, 1, 2, 3]), NAMED);
    assert_eq!(with([0xab, 1, 2, 4]), UNNAMED);
}

#[test]
fn a_linked_debug_file_counts_only_with_the_right_checksum() {
    let mut checksum = flate2::Crc::new();
    checksum.update(&elf().bytes());
    let with = |checksum| {
        let stripped = Elf { stripped: true, debug_link: Some(("x.dbg", checksum)), ..Elf::default() };
        let files = [("libx.so", stripped.bytes()), ("x.dbg", elf().bytes())];
        rows(&mut import_beside(&two_ticks(MAPPED, BASE), &files), SELF_TICKS)
    };
    assert_eq!(with(checksum.sum()), NAMED);
    assert_eq!(with(!checksum.sum()), UNNAMED);
}

#[track_caller]
fn assert_refused(log: &LogBuilder, files: &[(&str, Vec<u8>)], cause: &str) {
    let mut store = import_beside(log, files);
    assert_eq!(rows(&mut store, "SELECT DISTINCT category FROM function_ticks"), ["library"]);
    let note = note(&mut store, "symbols_missing");
    assert!(["--symbols", "/absent/libx.so", cause].iter().all(|part| note.contains(part)), "{note}");
}

#[test]
fn a_missing_or_foreign_file_is_asked_for() {
    let log = two_ticks(MAPPED, BASE);
    assert_refused(&log, &[], "not on this machine");
    assert_refused(&log, &[("libx.so/inside-a-folder", elf().bytes())], "not on this machine");
    assert_refused(&log, &[("libx.so", b"#!/bin/sh".into())], "not an ELF");
}

#[test]
fn a_file_of_another_size_gives_no_names() {
    for file in [elf().bytes(), mach_o(SYMBOLS, false), pe(SYMBOLS)] {
        assert_refused(&two_ticks(BASE..MAPPED.end + 0x2000, BASE), &[("libx.so", file)], "different size");
    }
}

#[test]
fn an_executable_linked_for_another_address_gives_no_names() {
    let file = Elf { fixed_base: Some(0x40_0000), ..elf() }.bytes();
    assert_refused(&two_ticks(MAPPED, BASE), &[("libx.so", file)], "another build");
}

#[test]
fn the_logged_builtins_must_lie_where_the_file_has_them() {
    let log = library("/absent/libx.so", MAPPED).builtin("Add", BASE + 0x2000..BASE + 0x2040).tick(BASE + 0x1000);
    let file = |at| Elf { symbols: &[SYMBOLS[0], ("Builtins_Add", at, 0x80)], ..elf() }.bytes();
    assert_eq!(names(&log, file(0x2000)), ["first,native,1"]);
    assert_refused(&log, &[("libx.so", file(0x1fe0))], "builtins lie elsewhere");
}

#[test]
fn samples_between_the_functions_show_another_build() {
    let log = (0..16).fold(library("/absent/libx.so", MAPPED), |log, step| log.tick(BASE + 0x1000 + step * 0x80));
    assert_refused(&log, &[("libx.so", elf().bytes())], "between its functions");
}

#[test]
fn a_library_without_ticks_is_not_asked_for() {
    let mut store = library("/absent/libx.so", MAPPED).code("f", 0x1000..0x1100).tick(0x1000).import();
    assert_eq!(note(&mut store, "symbols_missing"), "");
}

#[test]
fn a_file_cut_short_never_gives_a_wrong_name() {
    for file in [elf().bytes(), pe(SYMBOLS)] {
        for length in (1..file.len()).step_by(97) {
            let names = names(&two_ticks(MAPPED, BASE), file[..length].into());
            assert!(names.iter().all(|row| NAMED.contains(&&**row) || row.starts_with("libx.so,")), "{names:?}");
        }
    }
}
