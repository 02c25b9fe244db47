//! Runs the pages' `console` blocks as they stand, in a small project that has every file they name.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use crate::common::{node, project_file, tool};
use crate::{blocks, page, pages};

const PROGRAM: &str = "for (const end = Date.now() + 400; Date.now() < end; ) Math.random();";
const HISTORY: &str = "git init -q -b main && git add . &&
    git -c user.name=v8prof -c user.email=v8prof@localhost commit -q -m start && git branch my-branch";

fn run(folder: &Path, line: &str) -> Output {
    let programs = [env!("CARGO_BIN_EXE_v8prof").into(), node(22), tool("deno/bin/deno"), tool("go/bin/go")];
    let folders = programs.iter().map(|program| program.parent().unwrap().to_owned());
    let path = std::env::join_paths(folders.chain(std::env::split_paths(&std::env::var_os("PATH").unwrap()))).unwrap();
    let mut shell = Command::new("sh");
    shell.current_dir(folder).env("PATH", path).env_remove("V8PROF_DB").env_remove("GOROOT").args(["-c", line]);
    shell.envs([
        ("BASE_COMMIT", "main"),
        ("HEAD_COMMIT", "my-branch"),
        ("DENO_NO_UPDATE_CHECK", "1"),
        ("npm_config_update_notifier", "false"),
    ]);
    shell.output().unwrap()
}

fn project() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for file in project_file("examples/slow-app").read_dir().unwrap().map(Result::unwrap) {
        fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    for name in ["app.js", "bench.js", "main.ts"] {
        fs::write(folder.path().join(name), PROGRAM).unwrap();
    }
    fs::write(folder.path().join("package.json"), r#"{"scripts": {"test": "node app.js"}}"#).unwrap();
    assert!(run(folder.path(), HISTORY).status.success());
    folder
}

#[test]
#[ignore = "needs Node, Deno, Go and git"]
fn every_command_that_needs_node_runs() {
    let mut count = 0;
    for path in pages() {
        let (text, folder) = (page(&path), project());
        let lines =
            blocks(&text, "console").into_iter().flat_map(str::lines).filter_map(|line| line.strip_prefix("$ "));
        // Installing and benchmarking take minutes.
        for line in lines.filter(|line| !line.starts_with("cargo ")) {
            let output = run(folder.path(), line);
            // On a busy machine a threshold may truly be exceeded.
            let is_judged = line.contains("--fail-") && output.status.code() == Some(3);
            assert!(output.status.success() || is_judged, "{path}: {line}: {output:?}");
            count += 1;
        }
    }
    assert!(count >= 20, "only {count} commands were found");
}
