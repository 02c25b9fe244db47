//! The call tree, which is pruned as the flame graphs are.

use crate::common::v8prof;
use crate::{Folder, sample_log};

/// How many nodes are drawn, and whether it says that there are more.
fn drawn(folder: &Folder, flags: &[&str]) -> (usize, bool) {
    let output = v8prof(folder.path(), &["tree", "--min-pct", "0"]).args(flags).output().unwrap();
    let nodes = String::from_utf8(output.stdout).unwrap().lines().filter(|line| line.contains('%')).count();
    (nodes, String::from_utf8(output.stderr).unwrap().contains("Only the heaviest"))
}

#[test]
fn a_limit_keeps_the_heaviest_nodes() {
    let tree = Folder::sample().run(&["tree", "--limit", "3"]);
    assert!(["main", "parse", "render"].iter().all(|name| tree.contains(name)), "{tree}");
    assert_eq!(tree.lines().count(), 1 + 3);
}

#[test]
fn the_hint_comes_only_if_a_run_lost_nodes() {
    let folder = Folder::sample();
    assert_eq!(drawn(&folder, &["--limit", "8"]), (8, true));
    assert_eq!(drawn(&folder, &["--limit", "9"]), (9, false));
    folder.write("other.log", sample_log().text.replace("node.56", "node.57"));
    folder.run(&["import", "other.log"]);
    assert_eq!(drawn(&folder, &["--limit", "9", "--run", "all"]), (18, false));
}
