//! Folded stacks, the SVGs and the page.

use serde_json::{Value as Json, json};

use crate::common::LogBuilder;
use crate::{Folder, HOSTILE, SECRET, TICKS, index, items, sample_log, text};

fn total(folded: &str) -> i64 {
    folded.lines().map(|line| line.rsplit(' ').next().unwrap().parse::<i64>().unwrap()).sum()
}

fn page_data(html: &str) -> Json {
    let data = html.split_once(r#"type="application/json">"#).unwrap().1;
    serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn folded_stacks_add_up_in_both_directions() {
    let folder = Folder::sample();
    let (down, up) = (folder.run(&["export", "folded"]), folder.run(&["export", "folded", "--bottom-up"]));
    assert_eq!((total(&down), total(&up)), (TICKS, TICKS));
    assert!(down.contains("main (start.js:1);render (view.js:7);ArrayJoin 12\n"), "{down}");
    assert!(up.contains("ArrayJoin;render (view.js:7);main (start.js:1) 12\n"), "{up}");
}

#[test]
fn a_semicolon_in_a_name_makes_no_frame() {
    let folded = Folder::sample().run(&["export", "folded"]);
    let frames: Vec<_> = folded.lines().filter(|line| line.contains("odd.js")).map(|l| l.split(';').count()).collect();
    assert_eq!(frames, [2; HOSTILE.len()], "{folded}");
}

#[test]
fn selection_flags_apply() {
    let folder = Folder::sample();
    let cases: [(&[&str], i64); 4] = [
        (&["--segment", "load"], 50),
        (&["--state", "gc"], 10),
        (&["--function", "render"], 32),
        (&["--from", "10.5", "--to", "40.5"], 30),
    ];
    for (flags, ticks) in cases {
        let export = |format| folder.run(&[&["export", format], flags].concat());
        let json = |format| serde_json::from_str::<Json>(&export(format)).unwrap();
        assert_eq!(total(&export("folded")), ticks, "{flags:?}");
        assert!(export("flamegraph").contains(&format!("all ({ticks} ticks")), "{flags:?}");
        assert_eq!(items(&json("cpuprofile")["samples"]).len() as i64, ticks, "{flags:?}");
        assert_eq!(items(&json("speedscope")["profiles"][0]["samples"]).len() as i64, ticks, "{flags:?}");
        let page = page_data(&export("html"));
        let roots = items(&page["parts"][0]["frames"]).iter().filter(|frame| frame[1] == 0);
        assert_eq!(roots.map(|frame| index(&frame[2]) as i64).sum::<i64>(), ticks, "{flags:?}");
        assert_eq!(page["parts"][0]["summary"]["ticks"], ticks, "{flags:?}");
    }
}

#[test]
fn a_flag_of_another_format_is_refused() {
    let folder = Folder::sample();
    for flag in ["--bottom-up", "--no-source", "--delimiter=;"] {
        assert!(folder.refused(2, &["export", "speedscope", flag]).contains(flag.trim_end_matches("=;")));
    }
}

#[test]
fn the_svg_names_the_kind_of_time_and_keeps_names_as_text() {
    let svg = Folder::sample().run(&["export", "flamegraph"]);
    for part in ["all (100 ticks", "[interpreted] (50 ticks", "[optimized] (32 ticks", "[GC] (10 ticks", "&lt;img"] {
        assert!(svg.contains(part), "{part}");
    }
    assert!(!svg.contains("<img") && !svg.contains(HOSTILE[0]));
}

#[test]
fn what_is_too_small_to_draw_still_counts() {
    let mut log = LogBuilder::new().code("main", 0x1000..0x1100).ticks(20_000, 0, &[0x1010]);
    for n in 1..=30 {
        let start = 0x1000 + 0x100 * n;
        log = log.code(&format!("rare{n}"), start..start + 0x100).ticks(1, 0, &[start, 0x1010]);
    }
    let svg = Folder::imported(log.text).run(&["export", "flamegraph"]);
    assert!(svg.contains("all (20,030 ticks") && svg.contains("(too small to draw) (30 ticks"));
}

#[test]
fn the_differential_graph_shows_the_change() {
    let folder = Folder::sample();
    // With the same start it would be the first log, grown, and replace it.
    folder.write("slower.log", sample_log().ticks(100, 0, &[0x2010, 0x1010]).text.replace("node.56", "node.57"));
    folder.run(&["import", "slower.log"]);
    folder.run(&["diff", "1", "2", "--flamegraph", "diff.svg"]);
    let svg = folder.text("diff.svg");
    assert!(svg.contains("parse (main.js) (150,000 µs, 75.00%; +50.00%)"), "{svg}");
    assert!(!svg.contains("<img"));
}

#[test]
fn the_page_keeps_names_and_source_as_text() {
    let html = Folder::sample().run(&["export", "html"]);
    assert_eq!(html.matches("</script>").count(), 2);
    assert!(!html.contains("<img") && !html.contains("<!--"));
    let data = page_data(&html).to_string();
    assert!(HOSTILE.iter().chain([&SECRET]).all(|text| data.contains(text)));
}

#[test]
fn labels_and_paths_stay_text() {
    let markup = "</script><img src=x onerror=alert(1)>";
    let log = sample_log().function(&format!("f /app/{}.js:1:1", markup.replace(' ', "/")), 0x7000..0x7100, "~");
    let folder = Folder::holding(log.mark(markup).ticks(5, 0, &[0x7010]).text);
    folder.run(&["import", "--label", markup, "v8.log"]);
    for format in ["html", "flamegraph"] {
        assert!(!folder.run(&["export", format]).contains("<img"), "{format}");
    }
    let part = &page_data(&folder.run(&["export", "html"]))["parts"][3];
    assert_eq!([&part["segment"], &part["summary"]["label"]], [markup; 2]);
}

#[test]
fn no_source_leaves_the_excerpts_out() {
    assert!(!Folder::sample().run(&["export", "html", "--no-source"]).contains("kept in the source"));
}

#[test]
fn a_log_without_ticks_exports_and_names_the_missing_flag() {
    let folder = Folder::imported(LogBuilder::new().code("main", 0x1000..0x1100).text);
    assert!(folder.run(&["export", "flamegraph"]).contains("--prof"));
    assert!(text(&page_data(&folder.run(&["export", "html"]))["parts"][0]["whyNoTicks"]).contains("--prof"));
    for format in ["folded", "csv", "xlsx", "parquet", "pprof", "speedscope", "cpuprofile"] {
        folder.run(&["export", format, "-o", format]);
    }
}

#[test]
#[ignore = "needs Chromium and playwright-core"]
fn the_page_works_in_chromium() {
    let folder = Folder::sample();
    folder.run(&["export", "html", "-o", "page.html"]);
    let report = |flags: &[&str]| folder.json(&[&["report", "function_ticks", "--format", "json"], flags].concat());
    let csv = folder.run(&["report", "function_ticks", "--format", "csv"]);
    let cli = json!({ "whole": report(&[]), "draw": report(&["--segment", "draw"]), "csv": csv, "source": SECRET });
    folder.write("cli.json", cli.to_string());
    assert_eq!(folder.reader("page.js", &[]), "done");
}

#[test]
#[ignore = "needs Chromium and playwright-core"]
fn pictures_of_real_and_empty_logs_open_without_errors() {
    let real = std::fs::read(crate::project_file("tests/fixtures/node-26.log.gz")).unwrap();
    for log in [real, sample_log().text.into(), LogBuilder::new().code("main", 0x1000..0x1100).text.into()] {
        let folder = Folder::imported(log);
        folder.run(&["export", "html", "-o", "page.html"]);
        folder.run(&["export", "flamegraph", "-o", "graph.svg"]);
        assert_eq!(folder.reader("open.js", &["page.html", "graph.svg"]), "done");
    }
}
