//! Draws what the optimizer did, where it has something to say.

use v8prof::overview::{Optimizer, Trouble, TroubleKind};

use crate::cli::screen::{DIM, FunctionLine, PLAIN, Page, counted, grouped, location};

pub(super) fn draw(page: &mut Page, optimizer: &Optimizer, why_no_deopts: Option<&str>) {
    if optimizer.troubles.is_empty() && optimizer.optimizations.unwrap_or(0) == 0 {
        return;
    }
    page.heading("Optimizer", "");
    let optimized = match (optimizer.optimized_functions, optimizer.functions, optimizer.optimizations) {
        (Some(some), Some(all), Some(times)) => {
            format!("{} of {} optimized, in {} · ", grouped(some), counted(all, "function"), counted(times, "attempt"))
        }
        _ => String::new(),
    };
    page.paragraph(PLAIN, 2, &(optimized + &deopts(optimizer)));
    page.functions(&optimizer.troubles.iter().map(line).collect::<Vec<_>>());
    if let Some(reason) = why_no_deopts {
        page.paragraph(DIM, 2, reason);
    }
}

fn deopts(optimizer: &Optimizer) -> String {
    let kinds = [
        (optimizer.eager_deopts, "eager"),
        (optimizer.soft_deopts, "soft"),
        (optimizer.lazy_deopts, "lazy"),
        (optimizer.invalidations, "invalidated"),
    ];
    let kinds: Vec<_> = kinds
        .iter()
        .filter_map(|(count, kind)| Some(format!("{} {kind}", grouped(count.filter(|count| *count > 0)?))))
        .collect();
    match optimizer.lost_code {
        None => "deopts not recorded".into(),
        Some(0) if kinds.is_empty() => "no deopts".into(),
        Some(lost) if kinds.is_empty() => counted(lost, "deopt"),
        Some(_) => format!("deopts: {}", kinds.join(", ")),
    }
}

fn line(trouble: &Trouble) -> FunctionLine {
    let (name, detail) = (trouble.name.as_deref().unwrap_or("(unknown)"), &trouble.detail);
    let within = trouble.name.as_ref().map_or_else(|| detail.clone(), |name| format!("{detail} in {name}"));
    let (margin, text) = match trouble.kind {
        TroubleKind::DeoptLoop => ("deopt loop", format!("{name} {detail}")),
        TroubleKind::MostDeopts => ("most deopts", within),
        TroubleKind::Bailout => ("bailout", format!("{name}: {detail}")),
        TroubleKind::NeverOptimized => ("never optimized", name.into()),
        TroubleKind::Megamorphic => ("megamorphic", within),
        _ => ("", within),
    };
    let location = location(trouble.script.as_deref(), trouble.line, trouble.col);
    FunctionLine { figures: margin.into(), name: text, location, ..FunctionLine::default() }
}
