use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::common::{Ask, NODE_MAJORS, expect, import, node, open, project_file, record_log, stdout_of, tool, v8prof};

fn program(name: &str) -> String {
    project_file(&format!("tests/marks/programs/{name}")).display().to_string()
}

/// `record`, with this Node first on the PATH and temporary files inside `folder`.
fn record(folder: &Path, major: u32, arguments: &[&str]) -> Command {
    let mut command = v8prof(folder, &[&["record"], arguments].concat());
    let path = format!("{}:{}", node(major).parent().unwrap().display(), std::env::var("PATH").unwrap());
    command.env("PATH", path).env("TMPDIR", folder).env("NODE_DISABLE_COMPILE_CACHE", "1");
    command
}

pub fn file_names(folder: &Path) -> Vec<String> {
    folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn a_command_that_writes_no_log_gets_a_message_and_keeps_its_exit_code() {
    let folder = tempfile::tempdir().unwrap();
    for (script, code) in [("echo hello", 1), ("echo hello; exit 5", 5)] {
        let output =
            v8prof(folder.path(), &["record", "--", "sh", "-c", script]).env("TMPDIR", folder.path()).output().unwrap();
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(code), &b"hello\n"[..]));
        assert!(String::from_utf8_lossy(&output.stderr).contains("wrote no V8 log"));
        assert_eq!(file_names(folder.path()), [""; 0]);
    }
}

#[test]
#[ignore = "needs Node"]
fn three_phases_give_four_segments_with_the_raw_logs_counts() {
    for major in NODE_MAJORS {
        let folder = tempfile::tempdir().unwrap();
        let log = std::fs::read(record_log(major, folder.path(), &[&program("phases.js")])).unwrap();
        let (mut counts, mut has_compiled) = (vec![(0, 0)], false);
        for line in String::from_utf8_lossy(&log).split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')) {
            let fields: Vec<&str> = line.split(',').collect();
            match fields[..] {
                ["tick", ..] => counts.last_mut().unwrap().0 += 1,
                ["code-creation", "Script", ..] if line.contains(" mark:") => counts.push((0, 0)),
                ["code-creation", tag, _, _, _, size, .., marker] => {
                    has_compiled |= marker == "~";
                    let is_generated = match tag {
                        "Builtin" | "BytecodeHandler" => false,
                        "JS" | "LazyCompile" | "Function" | "Script" | "Eval" => marker.contains(['^', '+', '*']),
                        _ => has_compiled || tag == "RegExp",
                    };
                    counts.last_mut().unwrap().1 += if is_generated { size.parse().unwrap() } else { 0 };
                }
                _ => {}
            }
        }
        let labels = ["(start)", "\"load, café\"", "compute", "report"];
        let rows: String =
            labels.iter().zip(&counts).map(|(label, (ticks, bytes))| format!("{label},{ticks},{bytes}\n")).collect();
        let mut store = import(&log);
        assert_eq!(
            store.csv("SELECT label, ticks, machine_code_bytes AS bytes FROM segments"),
            format!("label,ticks,bytes\n{rows}"),
            "Node {major}"
        );
        assert_eq!(store.number("SELECT ticks FROM run_summary"), counts.iter().map(|count| count.0).sum::<i64>());
        assert_eq!(
            store.number("SELECT machine_code_bytes FROM run_summary"),
            counts.iter().map(|count| count.1).sum::<i64>()
        );
    }
}

#[test]
#[ignore = "needs Node"]
fn a_recorded_program_behaves_as_it_does_alone() {
    for major in [16, 18, 20, 22, 24, 26] {
        let folder = tempfile::tempdir().unwrap();
        let arguments = [&*program("unchanged.mjs"), "an argument", "--flag"];
        let alone = Command::new(node(major)).args(arguments).output().unwrap();
        let recorded = record(folder.path(), major, &["--", "node"]).args(arguments).output().unwrap();
        assert_eq!(recorded.status.code(), Some(7), "Node {major}: {recorded:?}");
        assert_eq!(String::from_utf8_lossy(&recorded.stdout), String::from_utf8_lossy(&alone.stdout), "Node {major}");
        assert_eq!(file_names(folder.path()), ["profile.db"]);

        let mut store = open(folder.path());
        assert_eq!(
            store.csv("SELECT r.name, m.label FROM marks AS m JOIN runs AS r ON r.id = m.run_id ORDER BY 1, m.id"),
            "name,label\nunchanged.mjs,warm\nunchanged.mjs,stamp\n\"unchanged.mjs, worker 1\",in worker\n",
            "Node {major}"
        );
        assert_eq!(store.number("SELECT count(*) FROM runs"), 2);
        assert_eq!(store.number("SELECT count(DISTINCT recording) FROM runs"), 1);
        assert!(store.number("SELECT count(*) FROM deopt_sites WHERE name = 'total'") > 0, "Node {major}");
    }
}

#[test]
#[ignore = "needs Node"]
fn a_worker_that_never_yields_is_named_and_a_failure_is_told() {
    let source = "const { Worker, isMainThread, parentPort } = require('worker_threads');
        if (isMainThread) new Worker(__filename).on('message', () => process.exit(4));
        else for (parentPort.postMessage(0); ; );";
    for major in NODE_MAJORS.into_iter().filter(|major| *major >= 14) {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("pool.js"), source).unwrap();
        expect(&mut record(folder.path(), major, &["node", "pool.js"]), 4, "node failed with exit code 4");
        let names = open(folder.path()).csv("SELECT name FROM runs ORDER BY name");
        assert_eq!(names, "name\npool.js\n\"pool.js, worker 1\"\n", "Node {major}");
    }
}

#[test]
#[ignore = "needs Node and Deno"]
fn programs_started_by_other_programs_are_profiled() {
    let folder = tempfile::tempdir().unwrap();
    let package = format!(r#"{{"scripts": {{"test": "node {} fork"}}}}"#, program("phases.js"));
    std::fs::write(folder.path().join("package.json"), package).unwrap();
    let (tsc, deno) = (tool("node_modules/typescript/bin/tsc"), tool("deno/bin/deno"));
    std::fs::write(folder.path().join("main.ts"), "let sum = 0; for (let i = 0; i < 1e8; i++) sum += i % 7;").unwrap();
    for (label, command, runs) in [
        ("npm", &["npm", "test", "--no-update-notifier"][..], 2),
        ("tsc", &[tsc.to_str().unwrap(), "--version"], 1),
        ("deno", &[deno.to_str().unwrap(), "run", "main.ts"], 1),
    ] {
        stdout_of(record(folder.path(), 22, &["--label", label, "--"]).args(command).env("DENO_NO_UPDATE_CHECK", "1"));
        let sql = format!("SELECT count(*) FROM run_summary WHERE label = '{label}' AND ticks > 0");
        assert_eq!(open(folder.path()).number(&sql), runs, "{label}");
    }
}

#[test]
#[ignore = "needs Node"]
fn a_server_that_is_interrupted_gives_a_profile_per_route() {
    for (signal, to_group) in [("INT", true), ("TERM", false)] {
        let folder = tempfile::tempdir().unwrap();
        let mut command = record(folder.path(), 24, &["--", "node", &program("server.js")]);
        let mut recorder = command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut stdout = BufReader::new(recorder.stdout.take().unwrap());
        let mut port = String::new();
        stdout.read_line(&mut port).unwrap();
        let send = |route: &str| {
            let mut socket = std::net::TcpStream::connect(format!("127.0.0.1:{}", port.trim())).unwrap();
            write!(socket, "GET {route} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n").unwrap();
            socket
        };
        for routes in [&["/sort"][..], &["/hash"], &["/slow"; 3]].repeat(10) {
            let sockets: Vec<_> = routes.iter().map(|route| send(route)).collect();
            for mut socket in sockets {
                assert!(socket.read_to_end(&mut Vec::new()).unwrap() > 0);
            }
        }
        let target = format!("{}{}", if to_group { "-" } else { "" }, recorder.id());
        stdout_of(Command::new("sh").args(["-c", &format!("kill -{signal} {target}")]));
        let rest = std::io::read_to_string(stdout).unwrap();
        let output = recorder.wait_with_output().unwrap();
        assert_eq!((output.status.code(), rest.lines().last()), (Some(0), Some("signals: 1")));
        assert!(String::from_utf8_lossy(&output.stderr).contains("overlap others"), "{output:?}");

        let mut store = open(folder.path());
        for (route, function) in [("/sort", "sortNumbers"), ("/hash", "hashNumbers")] {
            let sql =
                format!("SELECT name FROM segment_functions WHERE label = '{route}' ORDER BY own_ticks DESC LIMIT 1");
            assert_eq!(store.csv(&sql), format!("name\n{function}\n"));
        }
    }
}

#[test]
fn a_store_that_cannot_be_created_is_refused_before_the_program_runs() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("file"), "").unwrap();
    std::os::unix::fs::symlink("nodir/x.db", folder.path().join("link")).unwrap();
    for db in ["nodir/x.db", "file/x.db", "nodir/", "link", &"long".repeat(100)] {
        let output = v8prof(folder.path(), &["record", "--db", db, "--", "echo", "ran"]).output().unwrap();
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(1), &b""[..]), "{db}");
        assert!(
            String::from_utf8_lossy(&output.stderr).contains(&format!("cannot write the store {db}")),
            "{output:?}"
        );
        assert_eq!(file_names(folder.path()).len(), 2);
    }
}

fn store_holds(folder: &Path, text: &str) -> bool {
    String::from_utf8_lossy(&std::fs::read(folder.join("profile.db")).unwrap()).contains(text)
}

#[test]
#[ignore = "needs Node"]
fn no_source_keeps_the_text_of_node_eval_out_of_the_store() {
    let text = "'secret' +\n'secret'";
    for (major, arguments, command) in [
        (8, &["-e", text][..], "node -e ..."),
        (16, &["-p", text], "node -p ..."),
        (22, &["-pe", text, "argument"], "node -pe ... argument"),
        (24, &["--print", "--eval", text], "node --print --eval ..."),
        (26, &[&format!("--eval={text}"), "--no-warnings"], "node --eval=... --no-warnings"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        // Node 8 may die of its own profiling signal, so the exit code says nothing.
        record(folder.path(), major, &["--no-source", "--", "node"]).args(arguments).output().unwrap();
        assert_eq!(open(folder.path()).csv("SELECT command FROM runs"), format!("command\n{command}\n"));
        assert!(!store_holds(folder.path(), "'secret'"), "Node {major}");
    }
}

#[test]
#[ignore = "needs Deno"]
fn no_source_keeps_the_text_of_deno_eval_out_of_the_runs_name() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = record(folder.path(), 22, &["--no-source", "--"]);
    stdout_of(command.arg(tool("deno/bin/deno")).args(["eval", "'secret'"]).env("DENO_NO_UPDATE_CHECK", "1"));
    assert_eq!(open(folder.path()).csv("SELECT DISTINCT name, label FROM runs"), "name,label\ndeno,deno\n");
    assert!(!store_holds(folder.path(), "'secret'"));
}
