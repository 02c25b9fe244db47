//! Records the logs that the benchmark reads. They are kept under `target/`, since that takes minutes.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::run;

pub const NAMES: [&str; 12] = [
    "compiler",
    "compiler-long",
    "compiler-long.gz",
    "compiler-tenfold",
    "server-marks",
    "server-distinct-marks",
    "server-no-marks",
    "ics-and-maps",
    "bundle",
    "cpuprofile",
    "folder",
    "parser",
];

pub fn modules() -> PathBuf {
    let tools = std::env::var_os("V8PROF_TOOLS").expect("set V8PROF_TOOLS to the folder that .ci/run installs into");
    Path::new(&tools).join("node_modules")
}

pub fn program(name: &str) -> String {
    format!("{}/benches/ratios/programs/{name}.js", env!("CARGO_MANIFEST_DIR"))
}

fn node(folder: &Path) -> Command {
    let mut command = Command::new("node");
    command.current_dir(folder).env("NODE_PATH", modules());
    command
}

fn profile(log: &Path, interval_us: u32, arguments: &[&str]) {
    let flags =
        ["--prof", "--log-deopt", "--no-logfile-per-isolate", &format!("--prof-sampling-interval={interval_us}")];
    run(node(log.parent().unwrap()).args(flags).arg(format!("--logfile={}", log.display())).args(arguments));
}

/// The workload's log, which is recorded with the `node` on the PATH if it is not there yet.
pub fn log(folder: &Path, name: &str) -> PathBuf {
    let (finished, log) = (folder.join(format!("{name}.log")), folder.join(format!("{name}.partial")));
    if finished.exists() {
        return finished;
    }
    eprintln!("recording {name}");
    let (compile, server, parse) = (&*program("compile"), &*program("server"), &*program("parse"));
    match name {
        "compiler" => profile(&log, 1000, &[compile, "tsc.js"]),
        "compiler-long" => profile(&log, 100, &[compile, "tsc.js", "55"]),
        "compiler-tenfold" => profile(&log, 100, &[compile, "tsc.js", "720"]),
        "compiler-long.gz" => {
            let mut encoder =
                flate2::write::GzEncoder::new(File::create(&log).unwrap(), flate2::Compression::default());
            std::io::copy(&mut File::open(self::log(folder, "compiler-long")).unwrap(), &mut encoder).unwrap();
            encoder.finish().unwrap();
        }
        "server-marks" => profile(&log, 1000, &[server, "100000", "same"]),
        "server-distinct-marks" => profile(&log, 1000, &[server, "100000", "distinct"]),
        "server-no-marks" => profile(&log, 20, &[server, "300000", "none"]),
        "ics-and-maps" => profile(&log, 1000, &["--log-ic", "--log-maps", compile, "typingsInstaller.js"]),
        "bundle" => {
            let flags =
                ["--bundle", "--minify", "--sourcemap", "--platform=node", "--outfile=bundle.js", "--log-level=error"];
            let entry = format!("require({:?})", modules().join("typescript/lib/tsc.js"));
            fs::write(folder.join("entry.js"), entry).unwrap();
            fs::write(folder.join("small.ts"), "export {};").unwrap();
            run(Command::new(modules().join(".bin/esbuild")).current_dir(folder).arg("entry.js").args(flags));
            let library = modules().join("typescript/lib/lib.es5.d.ts");
            profile(&log, 100, &["bundle.js", "--noEmit", "--noLib", "small.ts", library.to_str().unwrap()]);
        }
        "cpuprofile" => {
            let flags = ["--cpu-prof", "--cpu-prof-interval=100", "--cpu-prof-name=cpuprofile.partial"];
            run(node(folder).args(flags).args([compile, "typingsInstaller.js"]));
        }
        "folder" => {
            fs::create_dir_all(&log).unwrap();
            (0..100).for_each(|index| profile(&log.join(format!("{index}.log")), 1000, &[parse, "0.1"]));
        }
        "parser" => profile(&log, 50, &[parse, "30"]),
        _ => panic!("there is no workload {name}; choose from {NAMES:?}"),
    }
    fs::rename(&log, &finished).unwrap();
    finished
}
