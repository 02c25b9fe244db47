//! How often `diff` raises a false alarm, and how often it catches a planted slowdown.

use std::path::Path;

use crate::workloads::{modules, program};
use crate::{run, v8prof};

const TRIALS: usize = 20;

pub fn measure(folder: &Path) {
    let db = folder.join("noise.db");
    let (mut false_alarms, mut caught) = (0, 0);
    for trial in 1..=TRIALS {
        std::fs::remove_file(&db).ok();
        for (label, work) in [("base", "1"), ("alike", "1"), ("slower", "1.5")] {
            let arguments = ["record", "--repeat", "3", "--label", label, "--", "node", &program("pipeline"), work];
            run(v8prof(&db, &arguments).env("NODE_PATH", modules()));
        }
        let compare = |new| {
            let flags = ["--fail-over", "10", "--fail-on-deopt-loop", "--format", "json"];
            let output = v8prof(&db, &["diff", "base", new]).args(flags).output().unwrap();
            let rows: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
            (output.status.code() == Some(3), rows[0]["name"] == "checksum", String::from_utf8(output.stderr).unwrap())
        };
        let (alike, slower) = (compare("alike"), compare("slower"));
        false_alarms += usize::from(alike.0);
        caught += usize::from(slower.0 && slower.1 && slower.2.contains("checksum"));
        println!(
            "after {trial} trials: {false_alarms} false alarms, {caught} slowdowns caught and ranked first {}",
            alike.2.trim()
        );
    }
}
