//! Formats, `-o` and pipes.

use std::io::Read;
use std::process::Stdio;

use crate::Folder;
use crate::common::v8prof;

pub const COUNTING: &str = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n";

#[test]
fn csv_follows_rfc_4180() {
    let sql = "SELECT 'a,b' AS \"x,y\", 'say \"hi\"' AS q, 'l1' || char(10) || 'l2' AS n, NULL AS z, '日本' AS u";
    assert_eq!(
        Folder::imported().stdout(&["sql", sql, "--format", "csv"]),
        "\"x,y\",q,n,z,u\r\n\"a,b\",\"say \"\"hi\"\"\",\"l1\nl2\",,日本\r\n"
    );
}

#[test]
fn formulas_stay_text_and_numbers_stay_numbers() {
    let folder = Folder::imported();
    let sql = "SELECT '=1+1' AS \"=a\", '+x' AS b, '-x' AS c, '@x' AS d, -5 AS e, -0.5 AS f";
    let csv = |flags: &[&str]| folder.stdout(&[&["sql", sql, "--format", "csv"], flags].concat());
    assert_eq!(csv(&[]), "'=a,b,c,d,e,f\r\n'=1+1,'+x,'-x,'@x,-5,-0.5\r\n");
    assert_eq!(csv(&["--raw"]), "=a,b,c,d,e,f\n=1+1,+x,-x,@x,-5,-0.5\n");
    assert_eq!(csv(&["--excel"]), format!("\u{feff}{}", csv(&[])));
    assert!(folder.stdout(&["report", "function_ticks", "--format", "csv"]).contains(",'=1+1,"));
}

#[test]
fn addresses_appear_in_hex() {
    let csv = Folder::imported().stdout(&["sql", "SELECT address FROM code_objects", "--format", "csv", "--raw"]);
    assert_eq!(csv, "address\n0x1000\n0x2000\n0x3000\n");
}

#[test]
fn json_lines_and_tsv_carry_the_same_row() {
    let folder = Folder::imported();
    let output = |format| folder.stdout(&["sql", "SELECT 1 AS a, 'x' AS b", "--format", format]);
    let parsed = |format| serde_json::from_str::<serde_json::Value>(&output(format)).unwrap();
    assert_eq!(parsed("json"), serde_json::json!([{"a": 1, "b": "x"}]));
    assert_eq!(parsed("jsonl"), serde_json::json!({"a": 1, "b": "x"}));
    assert_eq!(output("tsv"), "a\tb\n1\tx\n");
    assert_eq!(output("markdown").lines().last().unwrap().replace(' ', ""), "|1|x|");
}

#[test]
fn only_a_table_is_cut_short_and_it_says_so() {
    let (folder, sql) = (Folder::imported(), format!("{COUNTING} LIMIT 500"));
    folder.expect(&["sql", &sql], 0, "Only the first");
    assert_eq!(folder.stdout(&["sql", &sql, "--format", "csv"]).lines().count(), 501);
    assert_eq!(folder.rows(&["sql", COUNTING, "--limit", "2"], &["i"]), "1; 2");
}

#[test]
fn rows_stream_and_a_closed_pipe_is_no_error() {
    let folder = Folder::imported();
    for format in ["csv", "json", "jsonl"] {
        let mut command = v8prof(folder.path(), &["sql", COUNTING, "--format", format]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{format}: {output:?}");
    }
}

#[test]
fn output_never_replaces_the_store_or_an_input() {
    let folder = Folder::imported();
    folder.write("query.sql", "SELECT 1");
    folder.write("tail.log", "tick,0x1010,1000,0,0x0,0\n");
    folder.write("windows.log", format!("\u{feff}{}", crate::sample().text));
    #[cfg_attr(not(unix), allow(unused_mut, reason = "only Unix adds a link"))]
    let mut targets = vec!["profile.db", "./profile.db", "a.log", "tail.log", "windows.log", "query.sql"];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("profile.db", folder.file("link.csv")).unwrap();
        targets.push("link.csv");
    }
    for target in targets {
        let before = folder.read(target);
        folder.expect(&["sql", "-f", "query.sql", "-o", target], 2, "will not overwrite");
        assert!(folder.read(target) == before, "{target}");
    }
}

#[test]
fn a_query_that_fails_midway_leaves_the_old_file_and_no_other() {
    let folder = Folder::imported();
    folder.stdout(&["sql", "SELECT 1 AS a", "-o", "out.csv"]);
    let failing = format!("SELECT CASE WHEN i < 50000 THEN i ELSE json('{{' || i) END FROM ({COUNTING})");
    for target in ["out.csv", "new.csv"] {
        folder.expect(&["sql", &failing, "-o", target], 1, "JSON");
    }
    assert_eq!(folder.read("out.csv"), b"a\r\n1\r\n");
    assert_eq!(folder.names(), ["a.log", "out.csv", "profile.db"]);
}

#[cfg(target_os = "linux")]
#[test]
fn output_to_a_descriptor_keeps_what_its_file_held() {
    let folder = Folder::imported();
    folder.write("all.csv", "earlier\n");
    let file = std::fs::File::options().append(true).open(folder.file("all.csv")).unwrap();
    let arguments = ["sql", "SELECT 1 AS one", "--format", "csv", "--raw", "-o", "/dev/stdout"];
    crate::common::stdout_of(crate::common::v8prof(folder.path(), &arguments).stdout(file));
    assert_eq!(folder.read("all.csv"), b"earlier\none\n1\n");
}

#[cfg(target_os = "linux")]
#[test]
fn a_failed_write_names_the_file() {
    Folder::imported().expect(&["report", "function_ticks", "-o", "/dev/full"], 1, "cannot write /dev/full: No space");
}

#[test]
fn only_our_own_address_columns_become_hex() {
    let sql = "SELECT 255 AS address, 255 AS email_address";
    assert_eq!(Folder::imported().rows(&["sql", sql], &["address", "email_address"]), "0xff 255");
}
