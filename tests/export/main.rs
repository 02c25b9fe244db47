//! Every export, `.cpuprofile` input and `process`: by their formats' rules, and by real readers.
#![cfg(all(feature = "cli", feature = "flamegraph", feature = "parquet", feature = "pprof", feature = "xlsx"))]

#[path = "../common/mod.rs"]
mod common;
mod cpuprofile;
mod manuals;
mod pictures;
mod process;
mod readers;
mod sheets;
mod tree;
mod viewers;

use std::collections::BTreeMap;
use std::process::Command;

use common::{LogBuilder, project_file, stdout_of, tool, v8prof};
use serde_json::Value as Json;
use tempfile::TempDir;

const HOSTILE: [&str; 4] = ["</script><!--", "<img src=x onerror=alert(1)>", "a;b", "=1+1"];
const SECRET: &str = "</script>kept in the source";
const BAILOUT: &str = "Function is too big to be optimized";
const TICKS: i64 = 100;

/// Ticks 1 ms apart. Segment `load`: 50 in `parse`. Segment `draw`: 20 in `render`, 12 in a builtin
/// that it calls, 2 in each hostile name and 10 in GC. `main` calls the functions.
fn sample_log() -> LogBuilder {
    let mut log = LogBuilder::new()
        .function("main /app/start.js:1:1", 0x1000..0x1100, "~")
        .code("parse", 0x2000..0x2100)
        .line(&format!("script-source,1,/app/main.js,function parse() {{\\n  return '{SECRET}';\\n}}"))
        .line("code-source-info,0x2000,1,14,60,C0O21,,")
        .line(&format!("code-disable-optimization,parse,{BAILOUT}"))
        .function("render /app/view.js:7:3", 0x3000..0x3100, "*")
        .builtin("ArrayJoin", 0x4000..0x4100)
        .mark("load")
        .ticks(50, 0, &[0x2010, 0x1010])
        .mark("draw")
        .ticks(20, 0, &[0x3010, 0x1010])
        .ticks(12, 0, &[0x4010, 0x3010, 0x1010]);
    for (name, line) in HOSTILE.into_iter().zip(1..) {
        let start = 0x5000 + 0x100 * line;
        log = log.function(&format!("{name} /app/odd.js:{line}:1"), start..start + 0x100, "~");
        log = log.ticks(2, 0, &[start + 0x10, 0x1010]);
    }
    log.ticks(10, 1, &[0x9000])
}

type Counts = BTreeMap<String, i64>;

fn counts<S: Into<String>>(pairs: impl IntoIterator<Item = (S, i64)>) -> Counts {
    let mut counts = Counts::new();
    pairs.into_iter().filter(|pair| pair.1 != 0).for_each(|(name, n)| *counts.entry(name.into()).or_default() += n);
    counts
}

/// Of `sample_log`.
fn self_ticks() -> Counts {
    let plain = [("parse", 50), ("render", 20), ("ArrayJoin", 12), ("(garbage collector)", 10)];
    counts(plain.into_iter().chain(HOSTILE.map(|name| (name, 2))))
}

/// A folder with an input, `v8.log`, and its store.
struct Folder(TempDir);

impl Folder {
    fn holding(input: impl AsRef<[u8]>) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("v8.log", input);
        folder
    }

    fn imported(input: impl AsRef<[u8]>) -> Self {
        let folder = Self::holding(input);
        folder.run(&["import", "v8.log"]);
        folder
    }

    fn sample() -> Self {
        Self::imported(sample_log().text)
    }

    fn path(&self) -> &std::path::Path {
        self.0.path()
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path().join(name), bytes).unwrap();
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path().join(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    fn run(&self, arguments: &[&str]) -> String {
        stdout_of(&mut v8prof(self.path(), arguments))
    }

    fn json(&self, arguments: &[&str]) -> Json {
        serde_json::from_str(&self.run(arguments)).unwrap()
    }

    /// The stderr of a command that must exit with `code`.
    fn refused(&self, code: i32, arguments: &[&str]) -> String {
        let output = v8prof(self.path(), arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(code), "{arguments:?}: {output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    /// The JSON that one of `programs/` prints.
    fn reader(&self, program: &str, arguments: &[&str]) -> Json {
        let interpreter = if program.ends_with(".py") { tool("python/bin/python") } else { common::node(22) };
        let mut command = Command::new(interpreter);
        command.current_dir(self.path()).env("NODE_PATH", tool("node_modules"));
        command.arg(project_file(&format!("tests/export/programs/{program}"))).args(arguments);
        serde_json::from_str(&stdout_of(&mut command)).unwrap()
    }
}

fn items(list: &Json) -> &[Json] {
    list.as_array().unwrap_or_else(|| panic!("{list} is no array"))
}

fn text(value: &Json) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no string"))
}

fn index(value: &Json) -> usize {
    value.as_u64().unwrap() as usize
}
