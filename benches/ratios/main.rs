//! Measures speed as ratios, side by side. `docs/performance.md` has the method and the figures.
//!
//! `cargo bench -- [WORKLOAD | reports | many-runs | noise]... [--peer 'COMMAND {}']...`

mod noise;
mod workloads;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use v8prof::{Selection, Store, Table, catalog};

const ROUNDS: usize = 5;
/// A command that has taken this long is not run again.
const PATIENCE_SECONDS: f64 = 8.0;

fn run(command: &mut Command) {
    let status = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status();
    assert!(status.is_ok_and(|status| status.success()), "{command:?} failed");
}

/// The median time of `work`, with `prepare` before each round.
fn seconds(mut prepare: impl FnMut(), mut work: impl FnMut()) -> f64 {
    let mut times = Vec::new();
    while times.len() < ROUNDS && times.iter().sum::<f64>() < PATIENCE_SECONDS {
        prepare();
        let start = Instant::now();
        work();
        times.push(start.elapsed().as_secs_f64());
    }
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn time(command: &mut Command) -> f64 {
    seconds(|| {}, || run(command))
}

fn v8prof(db: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_v8prof"));
    command.current_dir(db.parent().unwrap()).arg("--db").arg(db).args(arguments);
    command
}

fn fresh_import(db: &Path, log: &Path) -> f64 {
    seconds(|| drop(fs::remove_file(db)), || run(v8prof(db, &["import"]).arg(log)))
}

/// Needs GNU time.
fn peak_megabytes(command: &Command) -> String {
    let mut timed = Command::new("/usr/bin/time");
    timed
        .current_dir(command.get_current_dir().unwrap())
        .args(["-f", "%M"])
        .arg(command.get_program())
        .args(command.get_args());
    let kilobytes = timed
        .output()
        .ok()
        .and_then(|output| String::from_utf8_lossy(&output.stderr).lines().last()?.parse::<f64>().ok());
    kilobytes.map_or_else(|| "?".into(), |kilobytes| format!("{:.0}", kilobytes * 1024.0 / 1e6))
}

fn megabytes(files: &[PathBuf]) -> f64 {
    files.iter().map(|file| file.metadata().unwrap().len() as f64 / 1e6).sum()
}

fn imports(folder: &Path, name: &str, peers: &[String]) {
    let (log, db) = (workloads::log(folder, name), folder.join("import.db"));
    let files = log
        .read_dir()
        .map_or_else(|_| vec![log.clone()], |entries| entries.map(|entry| entry.unwrap().path()).collect());
    let files: Vec<_> =
        files.into_iter().filter(|file| file.extension().is_some_and(|extension| extension == "log")).collect();
    let (md5sum, import) = (time(Command::new("md5sum").args(&files)), fresh_import(&db, &log));
    fs::remove_file(&db).unwrap();
    let memory = peak_megabytes(v8prof(&db, &["import"]).arg(&log));
    let (size, store) = (megabytes(&files), megabytes(&[db]));
    println!(
        "{name:22} log {size:6.1} MB  import {import:6.3} s  {:5.1}x md5sum  memory {memory} MB  store {store:.0} MB",
        import / md5sum
    );
    for peer in peers {
        let peer_time = time(Command::new("sh").args(["-c", &peer.replace("{}", "\"$0\"")]).arg(&log));
        println!("{:22} {:.1}x faster than `{peer}` ({peer_time:.2} s)", "", peer_time / import);
    }
}

fn reports(folder: &Path) {
    let (log, db) = (workloads::log(folder, "compiler-long"), folder.join("reports.db"));
    let import = fresh_import(&db, &log);
    println!("As a share of the import's {import:.2} s:\n{:20} {:>7} {:>7} {:>7}", "", "CLI", "library", "sqlite3");
    for view in catalog::views().iter().map(|view| view.name).filter(|name| *name != "function_diff") {
        let library = || {
            let mut store = Store::open_read_only(&db).unwrap();
            store.select(&Selection::default()).unwrap().write_view(view, None, &mut Table::default()).unwrap();
        };
        let cli = time(&mut v8prof(&db, &["report", view, "--format", "csv"]));
        let shell = time(Command::new("sqlite3").arg(&db).arg(format!("SELECT * FROM {view} WHERE run_id = 1")));
        println!("{view:20} {:7.3} {:7.3} {:7.3}", cli / import, seconds(|| {}, library) / import, shell / import);
    }
    let filtered =
        ["report function_ticks --from 20000", "report function_ticks --state js", "report --segment (start)"];
    for command in ["report", "tree", "tree --bottom-up", "explain checkIdentifier", "diff 1 1"].iter().chain(&filtered)
    {
        println!("{command:36} {:7.3}", time(&mut v8prof(&db, &command.split(' ').collect::<Vec<_>>())) / import);
    }
    for format in ["html", "flamegraph", "folded", "csv", "xlsx", "parquet", "pprof", "speedscope", "cpuprofile"] {
        let path = folder.join(format!("export-{format}"));
        let mut command = v8prof(&db, &["export", format, "-o", path.to_str().unwrap()]);
        let (share, memory) = (time(&mut command) / import, peak_megabytes(&command));
        let size = if path.is_file() {
            format!(", file {:.1} MB", megabytes(std::slice::from_ref(&path)))
        } else {
            String::new()
        };
        println!("export {format:29} {share:7.3}  memory {memory} MB{size}");
        fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).unwrap();
    }
}

fn many_runs(folder: &Path) {
    let log = workloads::log(folder, "compiler");
    let text = fs::read(workloads::log(folder, "folder").join("0.log")).unwrap();
    let measure = |runs: usize| {
        let db = folder.join("many.db");
        fs::remove_file(&db).ok();
        let mut store = Store::open(&db).unwrap();
        for index in 0..runs {
            let distinct = [&text, format!("new,MemoryChunk,{index:#x},1\n").as_bytes()].concat();
            store.import(&distinct[..], &Default::default()).unwrap();
        }
        let remove = || drop(v8prof(&db, &["rm", "compiler.log"]).output());
        let import = seconds(remove, || run(v8prof(&db, &["import"]).arg(&log)));
        [
            import,
            time(&mut v8prof(&db, &["report"])),
            time(&mut v8prof(&db, &["tree"])),
            time(&mut v8prof(&db, &["explain", "checkIdentifier"])),
        ]
    };
    for ((name, one), many) in ["import", "report", "tree", "explain"].iter().zip(measure(1)).zip(measure(500)) {
        println!("{name:8} among 500 runs: {:.2}x the time beside one", many / one);
    }
}

fn main() {
    let (mut chosen, mut peers, mut is_benchmark) = (Vec::new(), Vec::new(), false);
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        match &*argument {
            "--bench" => is_benchmark = true,
            "--peer" => peers.extend(arguments.next()),
            _ => chosen.push(argument),
        }
    }
    if !is_benchmark {
        return;
    }
    if chosen.is_empty() {
        let quick = workloads::NAMES.into_iter().filter(|name| *name != "compiler-tenfold");
        chosen.extend(quick.chain(["reports", "many-runs"]).map(String::from));
    }
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("bench");
    fs::create_dir_all(&folder).unwrap();
    for name in chosen {
        match &*name {
            "reports" => reports(&folder),
            "many-runs" => many_runs(&folder),
            "noise" => noise::measure(&folder),
            name => imports(&folder, name, &peers),
        }
    }
}
