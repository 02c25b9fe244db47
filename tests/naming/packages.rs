//! Whose code a script is.

use crate::common::LogBuilder;
use crate::{escape, rows};

#[test]
fn every_kind_of_path_has_its_package() {
    for (url, package) in [
        ("/app/src/main.js", "(app)"),
        ("/app/node_modules.js", "(app)"),
        ("/app/node_modules/loose.js", "(app)"),
        ("/app/node_modules/acorn/dist/acorn.js", "acorn"),
        ("/app/node_modules/@babel/core/lib/index.js", "@babel/core"),
        ("/app/node_modules/a/node_modules/@s/b/index.js", "@s/b"),
        ("/app/node_modules/.pnpm/@s+b@1.2.3/node_modules/@s/b/index.js", "@s/b"),
        ("/app/.yarn/cache/lodash-npm-4.17.21-6382451519.zip/node_modules/lodash/map.js", "lodash"),
        (r"C:\my app\node_modules\@s\b\index.js", "@s/b"),
        ("file:///app/node_modules/%40s/b/index.mjs", "@s/b"),
        ("file:///C:/app/main.mjs", "(app)"),
        ("npm:chalk@5.3.0/index.js", "chalk"),
        ("npm:/@s/b@1.0.0/index.js", "@s/b"),
        ("jsr:@std/path@1.0.0/join.ts", "@std/path"),
        ("https://jsr.io/@std/path/1.0.0/join.ts", "@std/path"),
        ("https://deno.land/x/oak@v12.6.1/mod.ts", "oak"),
        ("file:///cache/deno/npm/registry.npmjs.org/chalk/5.3.0/index.js", "chalk"),
        ("https://example.com/js/main.js", "(app)"),
        ("ext:core/01_core.js", "(deno)"),
        ("node:internal/fs/utils", "(node)"),
        ("fs.js", "(app)"),
    ] {
        let mut store =
            LogBuilder::new().function(&format!("f {}:1:1", escape(url)), 0x10..0x20, "~").tick(0x10).import();
        assert_eq!(rows(&mut store, "SELECT package, own_ticks FROM package_ticks"), [format!("{package},1")], "{url}");
    }
}

#[test]
fn up_to_node_14_its_modules_have_bare_names() {
    let mut log = LogBuilder::new()
        .function("a fs.js:1:1", 0x10..0x20, "~")
        .function("b internal/timers.js:1:1", 0x20..0x30, "~")
        .function("c mine.js:1:1", 0x30..0x40, "~");
    log.text = log.text.replace("12,4,254", "8,4,371");
    assert_eq!(
        rows(&mut log.import(), "SELECT url, package FROM scripts ORDER BY url"),
        ["fs.js,(node)", "internal/timers.js,(node)", "mine.js,(app)"]
    );
}
