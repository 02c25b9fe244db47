//! The input is a script, a NUL and the script's map.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some((script, map)) = text.split_once('\0') else { return };
    let script: String = script.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect();
    let map: String = map.bytes().map(|byte| format!("%{byte:02x}")).collect();
    let log = format!(
        "v8-version,12,4,254,21,0
code-creation,JS,9,1,0x1000,64,a /app/a.js:1:11,0x9000,~
script-source,1,/app/a.js,{script}\\n//# sourceMappingURL=data:application/json\\x2C{map}
code-source-info,0x1000,1,10,30,C0O10C8O20,,
code-creation,JS,9,1,0x2000,64,b.c /app/a.js:2:20,0x9100,~
code-deopt,2,64,0x1000,-1,20,deopt-eager,</app/a.js:1:21>,wrong map
tick,0x1008,3,0,0x0,0,0x2000
"
    );
    v8prof_fuzz::import(log.as_bytes(), &Default::default());
});
