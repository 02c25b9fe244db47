//! The overview, `report`, `tree`, `schema` and the selection flags.

use unicode_width::UnicodeWidthStr;
use v8prof::catalog;

use crate::common::{LogBuilder, stdout_of, v8prof};
use crate::{Folder, other_log};

#[test]
fn import_and_a_bare_report_print_the_same_overview_without_colour() {
    let folder = Folder::new();
    let overview = folder.stdout(&["import", "a.log"]);
    assert_eq!(overview, folder.stdout(&["report"]));
    for part in ["a.log", "parse", "main.js:1:10", "60.0%", "v8prof "] {
        assert!(overview.contains(part), "{part} is missing from\n{overview}");
    }
    assert!(!overview.contains('\x1b'));
}

#[test]
fn the_overview_fits_the_width() {
    let folder = Folder::new();
    let field = format!("{} /app/{}main.js:1:1", "日本".repeat(60), "deep/".repeat(40));
    folder.write("a.log", LogBuilder::new().function(&field, 0x1000..0x1100, "~").ticks(5, 0, &[0x1010]).text);
    for width in [60, 80, 120] {
        let overview = stdout_of(v8prof(folder.path(), &["import", "a.log"]).env("COLUMNS", width.to_string()));
        assert!(overview.lines().all(|line| line.width() <= width), "{width}:\n{overview}");
    }
}

#[test]
fn a_log_without_ticks_says_which_flag_was_missing() {
    let folder = Folder::new();
    folder.write("a.log", "v8-version,12,4,1,1,0\ncode-creation,JS,9,1,0x1000,16,f /a.js:1:1,0x90,~\n");
    let overview = folder.stdout(&["import", "a.log"]);
    assert!(overview.to_lowercase().contains("no ticks") && overview.contains("--prof"), "{overview}");
    folder.expect(&["report", "deopt_sites"], 0, "--log-deopt");
}

#[test]
fn every_view_is_listed_described_and_can_be_reported() {
    let folder = Folder::imported();
    let (list, schema) = (folder.stdout(&["report", "--list"]), folder.stdout(&["schema"]));
    for view in catalog::views() {
        assert!(list.contains(view.name) && schema.contains(view.name), "{}", view.name);
        let columns: Vec<_> = view.columns.iter().map(|column| column.name).collect();
        // A filter would recount only one run of a pair.
        let filters = [&[][..], &["--from", "2"], &["--segment", "late"]];
        for filter in filters.into_iter().filter(|filter| filter.is_empty() || view.name != "function_diff") {
            let csv = folder.stdout(&[&["report", view.name, "--format", "csv"], filter].concat());
            assert_eq!(csv.lines().next().unwrap(), columns.join(","));
        }
        folder.stdout(&["report", view.name]);
    }
}

#[test]
fn filters_choose_ticks_and_shares_are_of_the_selection() {
    let folder = Folder::imported();
    let report = |filter: &[&str]| {
        folder.rows(&[&["report", "function_ticks"], filter].concat(), &["name", "self_ticks", "self_pct"])
    };
    assert_eq!(report(&[]), "parse 6 60.0; =1+1 3 30.0; (garbage collector) 1 10.0; main 0 0.0");
    assert_eq!(report(&["--segment", "late"]), "=1+1 3 75.0; (garbage collector) 1 25.0; main 0 0.0");
    assert_eq!(report(&["--from", "3.5", "--to", "7.5"]), "parse 3 75.0; =1+1 1 25.0; main 0 0.0");
    assert_eq!(report(&["--state", "gc"]), "(garbage collector) 1 100.0");
    assert_eq!(report(&["--function", "pars"]), "parse 6 60.0");
}

#[test]
fn a_run_is_chosen_by_id_or_label_and_the_newest_by_default() {
    let folder = Folder::imported();
    folder.write("b.log", other_log("b", 2));
    folder.stdout(&["import", "--label", "after", "b.log"]);
    for (choice, expected) in
        [(&[][..], "2"), (&["--run", "1"], "10"), (&["--run", "after"], "2"), (&["--run", "all"], "10; 2")]
    {
        assert_eq!(folder.rows(&[&["report", "run_summary"], choice].concat(), &["ticks"]), expected);
    }
}

#[test]
fn wrong_usage_exits_with_2_and_what_is_not_there_with_1() {
    let folder = Folder::imported();
    folder.expect(&["import"], 2, "LOG");
    folder.expect(&["report", "function_tiks"], 2, "function_tiks");
    folder.expect(&["report", "deopt_sites", "--state", "gc"], 2, "--state");
    folder.expect(&["report", "vm_state_ticks", "--function", "parse"], 2, "--function");
    folder.expect(&["report", "function_ticks", "--from", "5", "--to", "2"], 2, "--from");
    folder.expect(&["report", "function_ticks", "--format", "json", "--excel"], 2, "--excel");
    folder.expect(&["report", "--run", "9"], 1, "9");
    folder.expect(&["report", "--segment", "nowhere"], 1, "nowhere");
}

#[test]
fn trees_run_from_callers_or_from_callees() {
    let folder = Folder::imported();
    assert_eq!(folder.rows(&["tree"], &["depth", "name"]), "0 main; 1 parse; 1 =1+1; 0 (garbage collector)");
    assert_eq!(
        folder.rows(&["tree", "--bottom-up"], &["depth", "name"]),
        "0 parse; 1 main; 0 =1+1; 1 main; 0 (garbage collector)"
    );
    assert!(folder.stdout(&["tree"]).contains("90.0%"));
}

#[test]
fn a_function_is_found_whatever_its_case_or_the_paths_separator() {
    let folder = Folder::new();
    let log = crate::common::LogBuilder::new().function(r"Ärger C:\\app\\src\\m.js:3:9", 0x1000..0x1100, "~");
    folder.write("a.log", log.tick(0x1010).text);
    folder.stdout(&["import", "a.log"]);
    assert_eq!(folder.rows(&["report", "function_ticks", "--function", "ärger"], &["name"]), "Ärger");
    for text in ["ärger", "src/m.js:3", r".\src\m.js:3", r"C:\app\src\m.js:3"] {
        assert!(folder.stdout(&["explain", text]).starts_with("Ärger"), "{text}");
    }
}

#[test]
fn a_function_that_no_selected_run_has_is_an_error() {
    let folder = Folder::imported();
    folder.write("b.log", crate::other_log("b", 2));
    folder.stdout(&["import", "b.log"]);
    folder.expect(&["tree", "--run", "all", "--function", "nope"], 1, "no function of run");
    assert_eq!(folder.rows(&["tree", "--run", "all", "--function", "parse"], &["name"]), "main; parse");
}

#[test]
fn suggested_commands_keep_the_selection_and_are_never_cut() {
    let folder = Folder::imported();
    let mut report =
        crate::common::v8prof(folder.path(), &["report", "--from", "1", "--to", "5", "--segment", "(start)"]);
    let overview = crate::common::stdout_of(report.env("COLUMNS", "40"));
    let line = overview.lines().find(|line| line.contains("v8prof tree")).unwrap();
    assert!(line.contains("(start)") && line.ends_with("--from=1 --to=5"), "{line}");
}

#[test]
fn a_page_in_a_file_is_not_cut_to_the_terminal() {
    let (folder, name) = (Folder::new(), "long".repeat(50));
    folder.write("a.log", crate::other_log(&name, 2));
    folder.stdout(&["import", "a.log"]);
    for command in [&["report"][..], &["explain", "long"], &["tree"]] {
        folder.stdout(&[command, &["-o", "page.txt"]].concat());
        assert!(String::from_utf8(folder.read("page.txt")).unwrap().contains(&name), "{command:?}");
    }
}

#[test]
fn time_inside_a_package_leads_back_to_the_app_function_that_calls_it() {
    let log = LogBuilder::new()
        .function("rateFor /app/job.js:10:17", 0x1000..0x1100, "~")
        .function("load /app/node_modules/yaml/load.js:3:14", 0x2000..0x2100, "~")
        .function("scan /app/node_modules/yaml/scan.js:8:14", 0x3000..0x3100, "~")
        .ticks(3, 0, &[0x2010, 0x1010])
        .ticks(6, 0, &[0x3010, 0x2010, 0x1010])
        .ticks(1, 0, &[0x1010]);
    let folder = Folder::new();
    folder.write("a.log", log.text);
    let overview = folder.stdout(&["import", "a.log"]);
    for part in ["90.0%  rateFor  /app/job.js:10:17", "calls load in yaml", "v8prof explain rateFor"] {
        assert!(overview.contains(part), "{part} is missing from\n{overview}");
    }
    assert!(!overview.contains("calls scan"), "{overview}");
}

#[test]
fn common_slips_are_answered_with_the_way_out() {
    let folder = Folder::imported();
    folder.expect(&["explain", "prase"], 1, "did you mean \"parse\"?");
    folder.expect(&["explain", "zebra"], 1, "report function_ticks");
    folder.expect(&["sql", "--run", "1", "SELECT 1"], 2, "WHERE run_id = 1");
    folder.expect(&["report", "function_ticks", "-o", "hot.html"], 2, "v8prof export");
    folder.expect(&["record", "job.js"], 1, "-- node app.js");
    assert_eq!(folder.names(), ["a.log", "profile.db"]);
}
