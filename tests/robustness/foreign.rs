//! Other people's stores and logs are data.

use bstr::ByteSlice;
use v8prof::catalog;
use v8prof::rusqlite::Connection;

use crate::common::{Ask, LogBuilder, open, stdout_of, v8prof};
use crate::{expect, folder_with_store, shell, succeed};

#[test]
fn the_schema_is_not_trusted() {
    assert_eq!(open(folder_with_store().path()).number("PRAGMA trusted_schema"), 0);
}

#[test]
fn rows_that_make_no_sense_are_an_error() {
    for change in [
        "UPDATE stacks SET parent_id = id",
        "UPDATE stacks SET parent_id = id + 1",
        "UPDATE stacks SET function_id = 999",
        "UPDATE ticks SET stack_id = -7",
        "UPDATE ticks SET stack_id = 'text'",
        "DELETE FROM stacks",
    ] {
        let folder = folder_with_store();
        Connection::open(folder.path().join("profile.db")).unwrap().execute_batch(change).unwrap();
        expect(v8prof(folder.path(), &["tree"]).env("CHANGE", change), 1, "damaged");
        expect(v8prof(folder.path(), &["report", "--from", "2"]).env("CHANGE", change), 1, "damaged");
    }
}

#[test]
fn a_store_that_is_cut_short_or_overwritten_is_an_error() {
    let folder = folder_with_store();
    let db = folder.path().join("profile.db");
    let whole = std::fs::read(&db).unwrap();
    for bytes in [whole[..whole.len() / 2].to_vec(), [&whole[..100], &vec![0xff; whole.len() - 100]].concat()] {
        std::fs::write(&db, bytes).unwrap();
        expect(&mut v8prof(folder.path(), &["report"]), 1, "damaged");
    }
}

#[test]
fn control_characters_never_reach_the_screen() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, odd) = (folder.path(), "odd\x1b[2J\x07\u{9b}");
    let log = LogBuilder::new().line(&format!("script-source,1,/{odd}.js,{odd}")).mark(odd);
    let log =
        log.function(&format!("{odd} /{odd}.js:1:1"), 0x1000..0x1100, "*").line("code-source-info,0x1000,1,0,5,C0O0,,");
    let log = log
        .ticks(5, 0, &[0x1010])
        .line(&format!("code-deopt,{{time}},64,0x1000,-1,0,deopt-eager,</{odd}.js:1:1>,{odd}"));
    let name = format!("{odd}.log");
    std::fs::write(folder.join(&name), log.text.replace("node.56", odd)).unwrap();
    let mut commands = vec![vec!["import", &name], vec!["runs"], vec!["tree"], vec!["explain", "odd"]];
    commands.extend([vec!["sql", "SELECT * FROM sources"], vec!["report", "--segment", "missing"]]);
    commands.extend(catalog::views().iter().map(|view| vec!["report", view.name]));
    for command in commands {
        let output = v8prof(folder, &command).env("CLICOLOR_FORCE", "1").output().unwrap();
        assert_eq!(output.status.success(), !command.contains(&"missing"), "{output:?}");
        let screen = [output.stdout, output.stderr].concat();
        assert!(
            !["\x1b[2J", "\x07", "\u{9b}"].iter().any(|raw| screen.contains_str(raw)),
            "{command:?}: {:?}",
            screen.as_bstr()
        );
    }
}

#[test]
fn paths_in_a_log_neither_block_nor_copy_local_files() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    stdout_of(&mut shell(folder, "mkfifo pipe && echo privateText >private.txt"));
    let mut log = LogBuilder::new();
    for (name, id) in ["pipe", "private.txt"].into_iter().zip(1u64..) {
        let (path, code, library) = (folder.join(name).display().to_string(), id << 12, id << 24);
        log = log
            .line(&format!("shared-library,{path},{library:#x},{:#x},0", library + 4096))
            .line(&format!("script-source,{id},/app/{id}.js,f()\\n//# sourceMappingURL={path}"))
            .function(&format!("mapped /app/{id}.js:1:1"), code..code + 16, "~")
            .function(&format!("unlogged {path}:1:1"), code + 16..code + 32, "~")
            .ticks(1, 0, &[library, code + 8, code + 24]);
    }
    std::fs::write(folder.join("a.log"), log.text).unwrap();
    succeed(folder, &["import", "a.log"]);
    assert!(!std::fs::read(folder.join("profile.db")).unwrap().contains_str("privateText"));
}
