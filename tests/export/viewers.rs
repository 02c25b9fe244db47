//! What the viewers' formats promise.

use std::io::Read;

use prost::Message;
use serde_json::json;

use crate::{BAILOUT, Folder, HOSTILE, TICKS, counts, index, items, self_ticks, text};

#[test]
fn speedscope_samples_are_in_time_order() {
    let file = Folder::sample().json(&["export", "speedscope"]);
    let profile = &file["profiles"][0];
    let name = |frame| text(&file["shared"]["frames"][index(frame)]["name"]);
    let stacks: Vec<Vec<_>> = items(&profile["samples"]).iter().map(|s| items(s).iter().map(name).collect()).collect();
    assert_eq!(counts(stacks.iter().map(|stack| (*stack.last().unwrap(), 1))), self_ticks());
    assert_eq!((&*stacks[49], &*stacks[70]), (&["main", "parse"][..], &["main", "render", "ArrayJoin"][..]));
    assert_eq!((&profile["weights"], &profile["endValue"]), (&json!(vec![1000; 100]), &json!(100_000)));
}

#[test]
fn a_cpuprofile_has_hits_lines_and_bailouts() {
    let file = Folder::sample().json(&["export", "cpuprofile"]);
    let nodes = items(&file["nodes"]).iter().map(|node| (text(&node["callFrame"]["functionName"]), node));
    assert_eq!(counts(nodes.clone().map(|(name, node)| (name, node["hitCount"].as_i64().unwrap()))), self_ticks());
    let parse = nodes.clone().find(|(name, _)| *name == "parse").unwrap().1;
    assert_eq!([&parse["callFrame"]["lineNumber"], &parse["callFrame"]["columnNumber"]], [0, 9]);
    assert_eq!(parse["positionTicks"], json!([{ "line": 2, "ticks": 50 }]));
    assert_eq!(parse["deoptReason"], BAILOUT);
}

#[test]
fn pprof_samples_add_up() {
    #[derive(Message)]
    struct Profile {
        #[prost(message, repeated, tag = "2")]
        samples: Vec<Sample>,
        #[prost(string, repeated, tag = "6")]
        strings: Vec<String>,
    }
    #[derive(Message)]
    struct Sample {
        #[prost(int64, repeated, tag = "2")]
        values: Vec<i64>,
    }

    let (folder, mut bytes) = (Folder::sample(), Vec::new());
    folder.run(&["export", "pprof", "-o", "cpu.pb.gz"]);
    flate2::read::GzDecoder::new(&*folder.bytes("cpu.pb.gz")).read_to_end(&mut bytes).unwrap();
    let profile = Profile::decode(&*bytes).unwrap();
    let sums = [0, 1].map(|kind| profile.samples.iter().map(|sample| sample.values[kind]).sum::<i64>());
    assert_eq!((sums, &*profile.strings[0]), ([TICKS, TICKS * 1_000_000], ""));
    assert!(HOSTILE.iter().all(|name| profile.strings.iter().any(|text| text == name)));
}
