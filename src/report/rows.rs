//! The views' rows as structs. `docs/schema.md` says more of each.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::model::{Category, DeoptKind, RunId, Tier, VmState};

/// A struct whose fields are columns of a view. Implement it for a struct of your own to read any
/// view, or only some columns.
pub trait Report: DeserializeOwned {
    /// The view's name.
    const VIEW: &'static str;
}

/// Declares the struct of a view. Its fields are documented once, in the view's SQL header.
macro_rules! report {
    ($name:ident = $view:literal { $($field:ident: $type:ty,)* }) => {
        #[doc = concat!("A row of `", $view, "`.\n\n```sql\n", include_str!(concat!("../../queries/", $view, ".sql")), "```")]
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub struct $name {
            $(#[doc = concat!("The column `", stringify!($field), "`.")] pub $field: $type,)*
        }

        impl Report for $name {
            const VIEW: &'static str = $view;
        }
    };
}

report!(RunSummary = "run_summary" {
    run_id: RunId,
    label: String,
    name: String,
    v8_version: Option<String>,
    ticks: u64,
    unknown_ticks: u64,
    library_ticks: u64,
    wait_ticks: u64,
    tick_ms: Option<f64>,
    duration_ms: Option<f64>,
    machine_code_bytes: Option<u64>,
    bytecode_bytes: Option<u64>,
    skipped_lines: u64,
    imported_at: String,
});

report!(VmStateTicks = "vm_state_ticks" {
    run_id: RunId,
    vm_state: VmState,
    ticks: u64,
    pct: f64,
});

report!(FunctionTicks = "function_ticks" {
    run_id: RunId,
    function_id: i64,
    name: String,
    script: Option<String>,
    line: Option<u32>,
    col: Option<u32>,
    category: Category,
    self_ticks: u64,
    own_ticks: u64,
    total_ticks: u64,
    self_pct: f64,
    own_pct: f64,
    total_pct: f64,
    bailout_reason: Option<String>,
});

report!(CodeTicks = "code_ticks" {
    run_id: RunId,
    function_id: i64,
    name: String,
    script: Option<String>,
    line: Option<u32>,
    col: Option<u32>,
    category: Category,
    tier: Option<Tier>,
    self_ticks: u64,
    own_ticks: u64,
});

report!(CallEdge = "call_edges" {
    run_id: RunId,
    caller_id: i64,
    caller: String,
    callee_id: i64,
    callee: String,
    ticks: u64,
});

report!(LineTicks = "line_ticks" {
    run_id: RunId,
    function_id: i64,
    name: String,
    script: String,
    line: u32,
    ticks: u64,
    pct: f64,
});

report!(PackageTicks = "package_ticks" {
    run_id: RunId,
    package: String,
    own_ticks: u64,
    own_pct: f64,
});

report!(OptSummary = "opt_summary" {
    run_id: RunId,
    functions: Option<u64>,
    optimized_functions: Option<u64>,
    deoptimized_functions: Option<u64>,
    optimizations: Option<u64>,
    eager_deopts: Option<u64>,
    soft_deopts: Option<u64>,
    lazy_deopts: Option<u64>,
    invalidations: Option<u64>,
    lost_code: Option<u64>,
    tiering_steps: Option<u64>,
    collected: Option<u64>,
});

report!(FunctionOpts = "function_opts" {
    run_id: RunId,
    function_id: i64,
    name: String,
    script: Option<String>,
    line: Option<u32>,
    col: Option<u32>,
    optimizations: u64,
    eager_deopts: Option<u64>,
    soft_deopts: Option<u64>,
    lazy_deopts: Option<u64>,
    invalidations: Option<u64>,
    lost_code: Option<u64>,
    own_ticks: u64,
    unoptimized_ticks: u64,
    deopt_loop: Option<bool>,
});

report!(OptAttempt = "opt_attempts" {
    run_id: RunId,
    function_id: i64,
    name: String,
    script: Option<String>,
    line: Option<u32>,
    col: Option<u32>,
    attempt: u64,
    code_id: i64,
    tier: Tier,
    osr: Option<bool>,
    created_ms: Option<f64>,
    size_bytes: u64,
    inlined: Option<String>,
    ticks: u64,
    deopt_id: Option<i64>,
    deopt_ms: Option<f64>,
    deopt_kind: Option<DeoptKind>,
    deopt_reason: Option<String>,
    turbo_file: Option<String>,
});

report!(DeoptSite = "deopt_sites" {
    run_id: RunId,
    function_id: Option<i64>,
    name: Option<String>,
    script: Option<String>,
    line: Option<u32>,
    col: Option<u32>,
    kind: DeoptKind,
    reason: Option<String>,
    deopts: u64,
    lost_code: u64,
    first_ms: f64,
    last_ms: f64,
});

report!(DeoptFrame = "deopt_stacks" {
    run_id: RunId,
    deopt_id: i64,
    time_ms: f64,
    depth: u64,
    function_id: Option<i64>,
    name: Option<String>,
    script: Option<String>,
    line: Option<u32>,
    col: Option<u32>,
    kind: DeoptKind,
    reason: Option<String>,
});

report!(IcSite = "ic_sites" {
    run_id: RunId,
    function_id: Option<i64>,
    name: Option<String>,
    script: Option<String>,
    line: Option<u32>,
    col: Option<u32>,
    kind: String,
    property: String,
    worst_state: String,
    maps: u64,
    own_ticks: u64,
});

report!(Segment = "segments" {
    run_id: RunId,
    segment_id: i64,
    label: String,
    start_ms: Option<f64>,
    end_ms: Option<f64>,
    ticks: u64,
    ticks_before: u64,
    machine_code_bytes: Option<u64>,
    machine_code_bytes_so_far: Option<u64>,
    optimizations: Option<u64>,
    deopts: Option<u64>,
    hottest_function: Option<String>,
});
