//! CSV folders, workbooks and Parquet.

use std::io::Read;

use parquet::file::reader::{FileReader, SerializedFileReader};

use crate::{Folder, TICKS, counts, self_ticks};

/// A member of a zip file, found by its local header.
fn unzip(zip: &[u8], name: &str) -> String {
    let at = memchr::memmem::find(zip, name.as_bytes()).unwrap_or_else(|| panic!("no {name}"));
    let extra = usize::from(u16::from_le_bytes([zip[at - 2], zip[at - 1]]));
    let mut text = String::new();
    flate2::read::DeflateDecoder::new(&zip[at + name.len() + extra..]).read_to_string(&mut text).unwrap();
    text
}

fn self_ticks_in(csv: &[u8], delimiter: u8) -> crate::Counts {
    #[derive(serde::Deserialize)]
    struct Row {
        name: String,
        self_ticks: i64,
    }
    let rows = csv::ReaderBuilder::new().delimiter(delimiter).from_reader(csv).into_deserialize::<Row>();
    counts(rows.map(Result::unwrap).map(|row| (row.name, row.self_ticks)))
}

#[test]
fn the_csv_folder_has_reports_and_tables_but_no_source() {
    let folder = Folder::sample();
    folder.run(&["export", "csv", "-o", "out", "--raw", "--delimiter", ";"]);
    assert_eq!(self_ticks_in(&folder.bytes("out/function_ticks.csv"), b';'), self_ticks());
    assert_eq!(folder.text("out/ticks.csv").lines().count() as i64, 1 + TICKS);
    for file in folder.path().join("out").read_dir().unwrap() {
        assert!(!std::fs::read_to_string(file.unwrap().path()).unwrap().contains("kept in the source"));
    }
}

#[test]
fn csv_text_is_no_formula() {
    let folder = Folder::sample();
    folder.run(&["export", "csv", "-o", "out"]);
    assert_eq!(self_ticks_in(&folder.bytes("out/function_ticks.csv"), b',')["'=1+1"], 2);
}

#[test]
fn a_filter_leaves_out_the_files_that_it_cannot_apply_to() {
    let folder = Folder::sample();
    let said = folder.refused(0, &["export", "csv", "-o", "out", "--segment", "load"]);
    assert_eq!(self_ticks_in(&folder.bytes("out/function_ticks.csv"), b','), counts([("parse", 50)]));
    assert!(said.contains("raw tables") && !folder.path().join("out/ticks.csv").exists(), "{said}");
}

#[test]
fn a_filtered_export_is_not_mixed_with_an_earlier_full_one() {
    let folder = Folder::sample();
    folder.run(&["export", "csv", "-o", "out", "--raw"]);
    let said = folder.refused(2, &["export", "csv", "-o", "out", "--segment", "load"]);
    assert!(said.contains("runs.csv") && said.contains("another -o"), "{said}");
    assert_eq!(self_ticks_in(&folder.bytes("out/function_ticks.csv"), b','), self_ticks());
}

#[test]
fn an_export_that_replaces_every_file_may_reuse_the_folder() {
    let folder = Folder::sample();
    for flags in [&["--segment", "load"][..], &["--segment", "draw"], &[]] {
        folder.run(&[&["export", "csv", "-o", "out", "--raw"], flags].concat());
    }
    assert_eq!(self_ticks_in(&folder.bytes("out/function_ticks.csv"), b','), self_ticks());
}

#[test]
fn function_picks_the_rows_of_sheets_as_it_does_in_report() {
    let folder = Folder::sample();
    folder.run(&["export", "csv", "-o", "out", "--function", "render"]);
    for view in ["function_ticks", "call_edges", "deopt_sites"] {
        let report = folder.run(&["report", view, "--function", "render", "--format", "csv"]);
        assert_eq!(folder.text(&format!("out/{view}.csv")), report);
    }
    folder.run(&["export", "xlsx", "-o", "out.xlsx", "--function", "render"]);
    let workbook = folder.bytes("out.xlsx");
    assert!(unzip(&workbook, "xl/workbook.xml").contains(r#"name="deopt_sites""#));
    let function_ticks = unzip(&workbook, "xl/worksheets/sheet1.xml");
    assert!(function_ticks.contains("<t>render</t>") && !function_ticks.contains("ArrayJoin"), "{function_ticks}");
}

#[test]
fn the_library_does_not_ignore_a_filter_on_a_table() {
    let mut store = crate::sample_log().import();
    let mut selection = v8prof::Selection::default();
    selection.segment = Some("load".into());
    let ticks = v8prof::export::sheets().find(|sheet| sheet.name() == "ticks").unwrap();
    let outcome = ticks.write(&store.select(&selection).unwrap(), &mut v8prof::Table::default());
    assert!(matches!(outcome, Err(v8prof::Error::Usage(_))), "{outcome:?}");
}

#[test]
fn a_folder_needs_a_name() {
    assert!(Folder::sample().refused(2, &["export", "csv"]).contains("-o DIR"));
}

#[test]
fn workbook_cells_are_typed() {
    let folder = Folder::sample();
    folder.run(&["sql", "SELECT '=1+1' AS a, sum(self_ticks) AS b FROM function_ticks", "-o", "one.xlsx"]);
    let sheet = unzip(&folder.bytes("one.xlsx"), "xl/worksheets/sheet1.xml");
    assert!(sheet.contains("<t>=1+1</t>") && sheet.contains("<v>100</v>") && !sheet.contains("<f>"), "{sheet}");
    folder.run(&["export", "xlsx", "-o", "all.xlsx"]);
    assert!(unzip(&folder.bytes("all.xlsx"), "xl/workbook.xml").contains(r#"name="function_ticks""#));
}

#[test]
fn a_cell_past_the_limit_is_refused() {
    let folder = Folder::sample();
    folder.run(&["sql", "SELECT printf('%.32767c', 'é') AS long", "-o", "fits.xlsx"]);
    assert!(folder.refused(1, &["sql", "SELECT printf('%.32768c', 'x') AS long", "-o", "cut.xlsx"]).contains("32767"));
    assert!(!folder.path().join("cut.xlsx").exists());
}

#[test]
fn rows_past_the_limit_go_on_in_a_second_sheet() {
    let folder = Folder::sample();
    let sql = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1048577)
               SELECT CASE WHEN i > 1048574 THEN i END AS i FROM n";
    folder.run(&["sql", sql, "-o", "long.xlsx"]);
    let [first, second] = [1, 2].map(|n| unzip(&folder.bytes("long.xlsx"), &format!("xl/worksheets/sheet{n}.xml")));
    assert!(first.contains(r#"r="A1048576"><v>1048575</v>"#));
    assert!(second.contains(r#"r="A2"><v>1048576</v>"#) && second.contains(r#"r="A3"><v>1048577</v>"#), "{second}");
}

#[test]
fn parquet_holds_whole_runs_under_their_key() {
    let folder = Folder::sample();
    folder.run(&["export", "parquet", "-o", "out"]);
    let run = folder.path().join("out/ticks").read_dir().unwrap().next().unwrap().unwrap();
    assert!(run.file_name().to_str().unwrap().starts_with("run_key="));
    let file = SerializedFileReader::new(std::fs::File::open(run.path().join("data.parquet")).unwrap()).unwrap();
    assert_eq!(file.metadata().file_metadata().num_rows(), TICKS);
    for filter in ["--segment=load", "--function=parse", "--state=gc"] {
        assert!(folder.refused(2, &["export", "parquet", "-o", "out", filter]).contains("only --run"));
    }
}
