//! Other people's logs of old V8s, which are not ours to check in.

use v8prof::Store;

use crate::common::{Ask, import, project_file};
use crate::rows;

fn public_log(name: &str) -> Store {
    import(std::fs::read(project_file(&format!("../shared/logs/{name}.log.gz"))).unwrap())
}

#[test]
#[ignore = "needs ../shared/logs"]
fn crankshafts_five_bailouts_find_their_functions() {
    let sql = "SELECT name, reason FROM bailouts WHERE script IS NOT NULL ORDER BY name";
    assert_eq!(
        rows(&mut public_log("d8-5.1-bailouts"), sql),
        [
            "FormatErrorString,TryCatchStatement",
            "FormatMessage,TryCatchStatement",
            "FormatStackTrace,TryCatchStatement",
            "Join,TryFinallyStatement",
            "ReferenceError,TryCatchStatement"
        ]
    );
}

#[test]
#[ignore = "needs ../shared/logs"]
fn deopts_without_code_and_in_short_form_all_appear() {
    for (name, deopts) in [("v8-7.7-deopts-without-code", 20), ("node0.11-macos", 44)] {
        let store = public_log(name);
        assert_eq!(store.number("SELECT sum(deopts) FROM deopt_sites"), deopts);
        assert_eq!(store.number("SELECT count(DISTINCT deopt_id) FROM deopt_stacks"), deopts);
    }
}
