//! Finds the symbols that hold given addresses. A library has some 100,000 symbols and a profile
//! hits a few hundred, so the addresses are sorted, not the symbols, and only hits' names are read.

use std::borrow::Cow;

/// How many parts the range of the addresses is cut into, to find one without a long search.
const BUCKETS: u64 = 4096;

#[derive(Clone)]
pub(super) struct Found<'d> {
    pub start: u64,
    pub name: Cow<'d, str>,
}

pub(super) struct Matcher<'d> {
    /// Each address and its place in the caller's list, by address.
    sorted: Vec<(u64, usize)>,
    /// For each `1 << bucket_bits` bytes from the lowest address: how many addresses lie before them.
    buckets: Vec<usize>,
    bucket_bits: u32,
    pub found: Vec<Option<Found<'d>>>,
}

impl<'d> Matcher<'d> {
    pub fn new(addresses: &[u64]) -> Self {
        let mut sorted: Vec<_> = addresses.iter().copied().zip(0..).collect();
        sorted.sort_unstable();
        let [lowest, highest] = [sorted.first(), sorted.last()].map(|end| end.map_or(0, |end| end.0));
        let bucket_bits = u64::BITS - ((highest - lowest) / BUCKETS).leading_zeros();
        let before = |bucket| sorted.partition_point(|(address, _)| (address - lowest) >> bucket_bits < bucket);
        Self { buckets: (0..=BUCKETS).map(before).collect(), bucket_bits, sorted, found: vec![None; addresses.len()] }
    }

    /// How many addresses lie below `start`.
    fn count_below(&self, start: u64) -> usize {
        let bucket = start.saturating_sub(self.sorted.first().map_or(0, |lowest| lowest.0)) >> self.bucket_bits;
        let bucket = bucket.min(BUCKETS - 1) as usize;
        let (first, end) = (self.buckets[bucket], self.buckets[bucket + 1]);
        first + self.sorted[first..end].partition_point(|(address, _)| *address < start)
    }

    pub fn offer(&mut self, start: u64, size: u64, name: impl FnOnce() -> Option<Cow<'d, str>>) {
        let first = self.count_below(start);
        let count = self.sorted[first..].iter().take_while(|(address, _)| address - start < size).count();
        let Some(name) = (count > 0).then(name).flatten().filter(|name| !name.is_empty()) else { return };
        // The innermost symbol wins; of aliases, `read` rather than `__libc_read`.
        let rank = |start: u64, name: &str| (start, !name.starts_with("__"), usize::MAX - name.len());
        for (_, place) in &self.sorted[first..first + count] {
            let best = &mut self.found[*place];
            if best.as_ref().is_none_or(|best| rank(start, &name) > rank(best.start, &best.name)) {
                *best = Some(Found { start, name: name.clone() });
            }
        }
    }
}
