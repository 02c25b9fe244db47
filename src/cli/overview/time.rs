//! Draws where the time went.

use v8prof::overview::{HotFunction, Overview, Share};

use super::pct;
use crate::cli::screen::{BOLD, FunctionLine, PLAIN, Page, bar, location};

const BAR_CELLS: usize = 10;
/// Shares below this are not worth a place on the screen.
const MIN_PCT: f64 = 0.5;
const MIN_REMARK_PCT: f64 = 0.2;
const MAX_SHARES: usize = 6;

pub(super) fn draw(page: &mut Page, overview: &Overview) {
    draw_shares(page, "VM state", &overview.vm_states, overview);
    draw_shares(page, "Packages", &overview.packages, overview);
    draw_shares(page, "Waiting", &overview.waiting, overview);

    let Some(hottest) = overview.functions.first() else { return };
    let cells = if page.width < 80 { BAR_CELLS / 2 } else { BAR_CELLS };
    let lines = overview.functions.iter().map(|function| FunctionLine {
        bar: bar(function.own_ticks as f64 / hottest.own_ticks as f64, cells),
        figures: format!("{:5.1}% {:5.1}%", pct(function.own_ticks, overview), pct(function.self_ticks, overview)),
        name: brief(&function.name).into(),
        location: location(function.script.as_deref(), function.line, function.col),
        remarks: remarks(function, overview),
    });
    page.heading("Top functions", "own time (with the builtins and native code called), then self");
    page.functions(&lines.collect::<Vec<_>>());
    draw_package_calls(page, overview, cells);
}

fn draw_package_calls(page: &mut Page, overview: &Overview, cells: usize) {
    let Some(heaviest) = overview.package_calls.first() else { return };
    let lines = overview.package_calls.iter().map(|call| FunctionLine {
        bar: bar(call.ticks as f64 / heaviest.ticks as f64, cells),
        figures: format!("{:5.1}%", pct(call.ticks, overview)),
        name: call.name.clone(),
        location: location(call.script.as_deref(), call.line, call.col),
        remarks: vec![format!("calls {} in {}", call.callee, call.package)],
    });
    page.heading("Your calls into packages", "total time, callbacks included");
    page.functions(&lines.collect::<Vec<_>>());
}

fn draw_shares(page: &mut Page, title: &str, shares: &[Share], overview: &Overview) {
    let shown = shares.iter().filter(|share| pct(share.ticks, overview) >= MIN_PCT).take(MAX_SHARES);
    let items: Vec<_> =
        shown.map(|share| format!("{} {:.1}%", brief(&share.name), pct(share.ticks, overview))).collect();
    if !items.is_empty() {
        page.line(&[(BOLD, &format!("{title:10}")), (PLAIN, &items.join(" · "))]);
    }
}

fn remarks(function: &HotFunction, overview: &Overview) -> Vec<String> {
    let bailout = function.bailout_reason.iter().map(|reason| format!("not optimized: {reason}"));
    let spent = function.spent_in.iter().filter(|share| pct(share.ticks, overview) >= MIN_REMARK_PCT);
    let spent = spent.map(|share| format!("{:.1}% in {}", pct(share.ticks, overview), brief(&share.name)));
    bailout.chain(spent).collect()
}

fn brief(name: &str) -> &str {
    name.trim_start_matches("v8::internal::")
}
