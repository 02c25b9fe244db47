//! The thresholds that make `diff` fail.

use anyhow::{Result, bail};
use clap::Args;
use v8prof::diff::{Comparison, MIN_TICKS};

use super::words::{from_to, name_and_location};

#[derive(Args)]
pub struct Gate {
    /// Exit with 3 if the total, or a function with 5% of the time, is significantly slower by more than this
    #[arg(long, value_name = "PCT", value_parser = percentage)]
    fail_over: Option<f64>,
    /// Exit with 3 for a deopt loop that is in every NEW recording and no BASE one
    #[arg(long)]
    fail_on_deopt_loop: bool,
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    text.trim_end_matches('%')
        .parse()
        .ok()
        .filter(|pct: &f64| pct.is_finite() && *pct >= 0.0)
        .ok_or("expected a percentage, such as 10")
}

impl Gate {
    /// What is past a threshold, in words.
    pub fn culprits(&self, comparison: &Comparison) -> Vec<String> {
        let mut culprits = Vec::new();
        if let Some(pct) = self.fail_over {
            for row in comparison.regressions(pct) {
                culprits.push(format!("{} went from {}", name_and_location(&row.function), from_to(&row.own)));
            }
            if comparison.total.exceeds(pct) {
                culprits.push(format!("the total went from {}", from_to(&comparison.total)));
            }
        }
        if self.fail_on_deopt_loop {
            for function in &comparison.new_loops {
                culprits.push(format!("{} is in a new deopt loop", name_and_location(function)));
            }
        }
        culprits
    }

    /// A threshold that cannot be judged must not pass for one that was met.
    pub fn check_judged(&self, comparison: &Comparison) -> Result<()> {
        if self.fail_over.is_some() && !comparison.can_judge() {
            bail!("--fail-over cannot be judged: a side has fewer than {MIN_TICKS} ticks; record for longer");
        }
        if self.fail_on_deopt_loop && !(comparison.base.deopts_logged && comparison.new.deopts_logged) {
            bail!(
                "deopt loops cannot be judged: not every run recorded deopts; add --log-deopt, or use `v8prof record`"
            );
        }
        Ok(())
    }
}
