//! Real logs of `tests/fixtures/awkward_names.js`; `record.sh` beside it makes them.

use std::io::Read;

use bstr::ByteSlice;

use crate::common::{Ask, import, project_file};

fn logs() -> impl Iterator<Item = (u32, Vec<u8>)> {
    let read = |major| std::fs::read(project_file(&format!("tests/fixtures/node-{major}.log.gz"))).unwrap();
    [8, 10, 12, 16, 22, 26].into_iter().map(move |major| (major, read(major)))
}

#[test]
fn there_is_a_row_for_every_record() {
    for (major, packed) in logs() {
        let mut text = Vec::new();
        flate2::read::GzDecoder::new(&packed[..]).read_to_end(&mut text).unwrap();
        let records = |kind: &str| text.lines().filter(|line| line.starts_with_str(kind)).count() as i64;
        let store = import(&packed);
        for (sql, expected) in [
            ("count(*) FROM ticks", records("tick,")),
            ("sum(self_ticks) FROM function_ticks", records("tick,")),
            ("sum(self_ticks) FROM code_ticks", records("tick,")),
            ("count(*) FROM deopts", records("code-deopt,")),
            ("count(*) FROM marks WHERE label = 'second shape, é'", 1),
            ("count(*) FROM code_objects", records("code-creation,") - 1),
            ("skipped_lines FROM run_summary", 0),
        ] {
            assert_eq!(store.number(&format!("SELECT {sql}")), expected, "Node {major}: {sql}");
        }
    }
}

#[test]
fn awkward_names_and_windows_paths_come_through_whole() {
    let script = r#""C:\Program Files\my app\a,b.js""#;
    for (major, log) in logs() {
        assert_eq!(
            import(log).csv(
                "SELECT name, script, line FROM function_ticks WHERE script LIKE 'C:%' AND line > 1 ORDER BY line"
            ),
            format!("name,script,line\n\"GET /a,b\",{script},2\ngröße日本,{script},3\n=1+1,{script},4\n"),
            "Node {major}"
        );
    }
}

#[test]
fn the_source_is_stored_as_it_was_written() {
    let program = std::fs::read_to_string(project_file("tests/fixtures/awkward_names.js")).unwrap();
    // Node 10 logs a line break and the program's `\n` alike.
    for (major, log) in logs().filter(|log| log.0 != 10) {
        let sql =
            "SELECT text FROM scripts JOIN sources ON sources.id = source_id WHERE path = '/app/awkward_names.js'";
        let text: String = import(log).connection().query_row(sql, [], |row| row.get(0)).unwrap();
        assert!(text.contains(&program), "Node {major}: {text}");
    }
}
