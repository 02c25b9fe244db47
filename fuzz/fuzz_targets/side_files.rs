//! The input is both the native library and the Turbolizer file of a log.
#![no_main]

use std::sync::LazyLock;

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

const LOG: &str = "v8-version,12,4,254,21,0
shared-library,/app/lib.so,0x10000,0x12000,0
code-creation,JS,12,1,0x1000,64,f /app/a.js:1:11,0x9000,*
tick,0x10010,2,0,0x0,0
tick,0x11008,3,0,0x0,0
tick,0x11100,4,0,0x0,0
";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for name in ["lib.so", "turbo-f-1.json"] {
        std::fs::write(FOLDER.path().join(name), bytes).unwrap();
    }
    let mut options = v8prof::ImportOptions::default();
    (options.symbol_folders, options.turbo_folder) = (vec![FOLDER.path().into()], Some(FOLDER.path().into()));
    v8prof_fuzz::import(LOG.as_bytes(), &options);
});
