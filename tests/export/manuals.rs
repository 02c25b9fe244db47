//! Completions and man pages.

use crate::Folder;

#[test]
fn completions_know_commands_and_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = Folder::holding("").run(&["completions", shell]);
        assert!(["export", "bottom-up", "call-graph-size"].iter().all(|word| script.contains(word)), "{shell}");
    }
}

#[test]
fn there_is_a_man_page_for_each_command() {
    let folder = Folder::holding("");
    assert!(folder.run(&["man"]).contains(".TH v8prof 1"));
    folder.run(&["man", "."]);
    assert!(folder.text("v8prof-export.1").contains("speedscope"));
    assert!(folder.text("v8prof-process.1").contains("preprocess"));
}
