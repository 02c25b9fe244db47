//! Tells change from noise. `docs/diff.md` explains the method.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// How many degrees of freedom the noise common to all functions counts for, beside a function's own.
const PRIOR_FREEDOM: f64 = 8.0;
/// The accepted chance that anything unchanged is called significant.
const ALPHA: f64 = 0.02;
/// How sure it must be that a change is past a threshold.
const CONFIDENCE: f64 = 0.95;

/// One quantity on one side: its time in each recording.
#[derive(Clone, Copy)]
pub(super) struct Series<'a> {
    pub times_ms: &'a [f64],
    pub tick_ms: f64,
}

impl Series<'_> {
    fn count(self) -> f64 {
        self.times_ms.len() as f64
    }

    pub fn mean(self) -> f64 {
        self.times_ms.iter().sum::<f64>() / self.count()
    }

    fn squares(self) -> f64 {
        let mean = self.mean();
        self.times_ms.iter().map(|time| (time - mean).powi(2)).sum()
    }

    /// The variance that sampling alone causes: that of a count, and never less than one tick's.
    fn sampling_variance(self) -> f64 {
        self.mean().max(self.tick_ms) * self.tick_ms
    }

    /// The variance to expect from sampling and from the noise common to all functions.
    fn expected_variance(self, common_noise: f64) -> f64 {
        self.sampling_variance() + common_noise * self.mean().powi(2)
    }
}

/// The variance between recordings beyond sampling error, relative to the squared mean.
pub(super) fn common_noise<'a>(all: impl Iterator<Item = Series<'a>>) -> f64 {
    let mut excess = 0.0;
    let mut weight = 0.0;
    for series in all.filter(|series| series.count() > 1.0 && series.mean() > 0.0) {
        // Each series counts by its time, since small ones show mostly sampling error.
        excess += (series.squares() - (series.count() - 1.0) * series.sampling_variance()) / series.mean();
        weight += (series.count() - 1.0) * series.mean();
    }
    if weight > 0.0 { (excess / weight).max(0.0) } else { 0.0 }
}

pub(super) struct Outcome {
    /// The chance of so large a difference between two sides that are really alike.
    pub p_value: f64,
    /// By how much the true difference may fall short of the one seen.
    pub margin_ms: f64,
}

/// A two-sided t test of the means.
pub(super) fn test(sides: [Series<'_>; 2], common_noise: f64) -> Option<Outcome> {
    let freedom: f64 = sides.iter().map(|side| side.count() - 1.0).sum();
    let observed: f64 = sides.iter().map(|side| side.squares() / side.expected_variance(common_noise)).sum();
    let scale = (PRIOR_FREEDOM + observed) / (PRIOR_FREEDOM + freedom);
    let variance =
        |side: &Series<'_>| (scale * side.expected_variance(common_noise)).max(side.sampling_variance()) / side.count();
    let error = sides.iter().map(variance).sum::<f64>().sqrt();
    let t = (sides[1].mean() - sides[0].mean()).abs() / error;
    // Sampling error alone is known, not estimated, which is as good as very many recordings.
    let freedom = if freedom > 0.0 { PRIOR_FREEDOM + freedom } else { 1000.0 };
    let distribution = StudentsT::new(0.0, 1.0, freedom).ok().filter(|_| t.is_finite())?;
    Some(Outcome { p_value: 2.0 * distribution.sf(t), margin_ms: error * distribution.inverse_cdf(CONFIDENCE) })
}

/// The indexes of those of many tests that are significant, by Holm's method. `None` stands for one not made.
pub(super) fn significant(p_values: &[Option<f64>]) -> Vec<usize> {
    let mut tested: Vec<(usize, f64)> =
        p_values.iter().enumerate().filter_map(|(index, p)| Some((index, (*p)?))).collect();
    tested.sort_by(|(_, a), (_, b)| a.total_cmp(b));
    let remaining_tests = (1..=tested.len()).rev();
    let passed = tested.iter().zip(remaining_tests).take_while(|((_, p), remaining)| p * *remaining as f64 <= ALPHA);
    passed.map(|((index, _), _)| *index).collect()
}
