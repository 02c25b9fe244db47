//! Which code lives at which address, right now.

use std::collections::BTreeMap;

use crate::model::{CodeId, Id};

/// How far above a heap object's address its instructions can start.
const MAX_HEADER_BYTES: u64 = 128;

/// V8 never says that code was freed, so new code evicts whatever it overlaps.
#[derive(Default)]
pub(in crate::import) struct CodeMap {
    /// From start to end and id.
    live: BTreeMap<u64, (u64, CodeId)>,
    /// By id; `None` once evicted.
    starts: Vec<Option<u64>>,
    /// Grows with every change, so that what was looked up before can be checked again.
    pub generation: u64,
}

impl CodeMap {
    pub fn evict(&mut self, start: u64, end: u64) {
        self.generation += 1;
        while let Some((&other, &(_, id))) = self.live.range(..end).next_back().filter(|(_, entry)| entry.0 > start) {
            self.live.remove(&other);
            self.starts[id] = None;
        }
    }

    pub fn insert(&mut self, id: CodeId, start: u64, size: u64) {
        let Some(end) = start.checked_add(size).filter(|_| size > 0) else { return };
        self.evict(start, end);
        self.live.insert(start, (end, id));
        if self.starts.len() <= id.index() {
            self.starts.resize(id.index() + 1, None);
        }
        self.starts[id] = Some(start);
    }

    pub fn remove(&mut self, start: u64) -> Option<(u64, CodeId)> {
        let (end, id) = self.live.remove(&start)?;
        self.starts[id] = None;
        self.generation += 1;
        Some((end - start, id))
    }

    /// `None` if no code is at `from`. With `has_header`, it may start a little above.
    pub fn relocate(&mut self, from: u64, to: u64, has_header: bool) -> Option<()> {
        let reach = if has_header { MAX_HEADER_BYTES } else { 0 };
        let start = *self.live.range(from..=from.saturating_add(reach)).next()?.0;
        let (size, id) = self.remove(start)?;
        self.insert(id, to.checked_add(start - from)?, size);
        Some(())
    }

    pub fn starting_at(&self, address: u64) -> Option<CodeId> {
        self.live.get(&address).map(|entry| entry.1)
    }

    /// The code that holds an address, and the offset into it.
    pub fn find(&self, address: u64) -> Option<(CodeId, u64)> {
        let (start, (end, id)) = self.live.range(..=address).next_back()?;
        (address < *end).then_some((*id, address - start))
    }

    pub fn start_of(&self, id: CodeId) -> Option<u64> {
        self.starts[id]
    }
}
