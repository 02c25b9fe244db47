#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| v8prof_fuzz::import(&[b"{", bytes].concat(), &Default::default()));
