//! Ties sampled addresses to code at once, since V8 reuses addresses, and keeps each tick's stack
//! as its difference from the previous one.

use foldhash::HashMap;

use super::code_map::CodeMap;
use crate::model::{CodeId, Id, SiteId};
use crate::v8log::Tick;

#[derive(Clone, Copy)]
pub(in crate::import) struct Site {
    pub code: Option<CodeId>,
    /// The offset into the code; without code, the address.
    pub at: u64,
}

pub(in crate::import) struct LoggedTick {
    pub time_us: Option<i64>,
    pub pc: u64,
    pub leaf: SiteId,
    pub callback: Option<SiteId>,
    pub top_of_stack: Option<SiteId>,
    /// How many outer frames stay from the last tick that had frames, and how many follow in
    /// `added_frames`. `None` without frames, so that a GC tick does not cost the next its share.
    pub frames: Option<(u16, u16)>,
    pub segment: u32,
    pub state: u8,
}

#[derive(Default)]
pub(in crate::import) struct Sampled {
    pub sites: Vec<Site>,
    pub ticks: Vec<LoggedTick>,
    /// Outermost first within each tick.
    pub added_frames: Vec<SiteId>,
    by_address: HashMap<u64, SiteId>,
    /// The frames of the last tick that had any.
    addresses: Vec<u64>,
    /// Their sites, as of `generation` of the code map.
    stack: Vec<SiteId>,
    generation: u64,
}

impl Site {
    #[inline]
    fn is_still_at(self, address: u64, map: &CodeMap) -> bool {
        match self.code {
            Some(code) => map.start_of(code) == Some(address - self.at),
            None => map.find(address).is_none(),
        }
    }
}

impl Sampled {
    #[inline]
    pub fn site(&mut self, address: u64, map: &CodeMap) -> SiteId {
        if let Some(&id) = self.by_address.get(&address).filter(|id| self.sites[**id].is_still_at(address, map)) {
            return id;
        }
        let site =
            map.find(address).map_or(Site { code: None, at: address }, |(code, at)| Site { code: Some(code), at });
        let id = Id::push(&mut self.sites, site);
        self.by_address.insert(address, id);
        id
    }

    pub fn add(&mut self, tick: &Tick, frames: &[u64], map: &CodeMap, time_us: Option<i64>, segment: u32) {
        let frames = (!frames.is_empty()).then(|| self.add_frames(frames, map));
        let leaf = self.site(tick.pc, map);
        let callback = tick.callback.map(|address| self.site(address, map));
        let top_of_stack = tick.top_of_stack.filter(|word| map.find(*word).is_some()).map(|word| self.site(word, map));
        self.ticks.push(LoggedTick {
            time_us,
            pc: tick.pc,
            leaf,
            callback,
            top_of_stack,
            frames,
            segment,
            state: tick.state,
        });
    }

    fn add_frames(&mut self, addresses: &[u64], map: &CodeMap) -> (u16, u16) {
        let mut kept = self.addresses.iter().zip(addresses).take_while(|(old, new)| old == new).count();
        if self.generation != map.generation {
            self.generation = map.generation;
            let same = self.stack.iter().zip(&addresses[..kept]);
            kept = same.take_while(|(site, address)| self.sites[**site].is_still_at(**address, map)).count();
        }
        self.addresses.truncate(kept);
        self.addresses.extend_from_slice(&addresses[kept..]);
        self.stack.truncate(kept);
        for address in &addresses[kept..] {
            let site = self.site(*address, map);
            self.stack.push(site);
        }
        self.added_frames.extend_from_slice(&self.stack[kept..]);
        (kept as u16, (self.stack.len() - kept) as u16)
    }
}
