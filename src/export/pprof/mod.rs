//! pprof's `profile.proto`, gzipped.

mod locations;
mod messages;

use std::collections::BTreeMap;
use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use prost::Message;

use super::flame::frame_label;
use super::strings::Strings;
use crate::error::Result;
use crate::report::{FunctionInfo, Scope};
use locations::Locations;
use messages::{Function, Label, Profile, Sample, ValueType};

/// Encoded messages merge when concatenated, so samples go out in batches.
const SAMPLES_PER_BATCH: usize = 1024;

/// Writes the main run with inlined frames and lines, and the labels `segment` and `vm_state`.
pub fn pprof(scope: &Scope<'_>, out: impl Write) -> Result<()> {
    let run = scope.main_run();
    let info = scope.run_info(run)?;
    let tick_ns = info.tick_us.saturating_mul(1000);
    let line_numbers = scope.line_numbers(run)?;
    let segment_labels = scope.segment_labels(run)?;
    let (samples, _) = scope.samples()?;
    let mut counts = BTreeMap::new();
    for tick in &samples.ticks {
        *counts.entry((tick.stack, tick.line, tick.state, samples.labels[tick.segment as usize])).or_insert(0) += 1;
    }

    let mut strings = Strings::default();
    // The format reserves the first string.
    strings.id("");
    let mut locations = Locations::new(samples);
    let mut out = GzEncoder::new(out, Compression::fast());
    let mut batch = Profile::default();
    for ((stack, line, state, segment), ticks) in counts {
        let segment = segment_labels.get(segment as usize).map_or("", String::as_str);
        let labels = [("vm_state", state.as_str()), ("segment", segment)];
        batch.samples.push(Sample {
            locations: locations.ids(stack, line.map(|line| line_numbers[line])),
            values: vec![ticks, tick_ns.saturating_mul(ticks)],
            labels: labels.map(|(key, text)| Label { key: strings.id(key), text: strings.id(text) }).into(),
        });
        if batch.samples.len() == SAMPLES_PER_BATCH {
            out.write_all(&batch.encode_to_vec())?;
            batch.samples.clear();
        }
    }

    let functions = function_messages(scope.functions(run)?, &mut strings);
    let count = ValueType { kind: strings.id("samples"), unit: strings.id("count") };
    let cpu = ValueType { kind: strings.id("cpu"), unit: strings.id("nanoseconds") };
    let rest = Profile {
        sample_types: vec![count, cpu.clone()],
        samples: batch.samples,
        locations: locations.messages(),
        functions,
        strings: strings.list,
        time_nanos: info.unix_time_s.unwrap_or(0).saturating_mul(1_000_000_000),
        duration_nanos: info.duration_us.unwrap_or(0).saturating_mul(1000),
        period_type: Some(cpu),
        period: tick_ns,
    };
    out.write_all(&rest.encode_to_vec())?;
    out.finish()?;
    Ok(())
}

fn function_messages(functions: Vec<FunctionInfo>, strings: &mut Strings) -> Vec<Function> {
    let message = |(function, id): (FunctionInfo, u64)| {
        // pprof merges by name, so the nameless need their place in it.
        let name = if function.is_anonymous() { frame_label(&function) } else { function.name };
        let file = strings.id(&function.script.or(function.library).unwrap_or_default());
        Function { id, name: strings.id(&name), file, start_line: function.line.unwrap_or(0).into() }
    };
    functions.into_iter().zip(1..).map(message).collect()
}
