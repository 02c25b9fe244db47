//! Folds inline-cache records, which repeat by the million.

use foldhash::HashMap;

use crate::import::rows::{IcEvent, IcEvents};
use crate::model::SiteId;
use crate::v8log::InlineCache;

pub(in crate::import) struct LoggedCache {
    pub site: SiteId,
    pub kind: &'static str,
    pub line: i64,
    pub col: i64,
    /// `None` once it has varied.
    pub key: Option<Box<[u8]>>,
}

#[derive(Default)]
pub(in crate::import) struct LoggedCaches {
    pub caches: Vec<LoggedCache>,
    pub events: IcEvents,
    places: HashMap<(SiteId, i64, i64, &'static str), usize>,
}

impl LoggedCaches {
    pub fn add(&mut self, record: &InlineCache<'_>, site: SiteId, time_us: Option<i64>, segment: u32) {
        let (kind, line, col) = (record.kind, record.line, record.col);
        let index = *self.places.entry((site, line, col, kind)).or_insert_with(|| {
            self.caches.push(LoggedCache { site, kind, line, col, key: Some(record.key.into()) });
            self.caches.len() - 1
        });
        self.caches[index].key.take_if(|key| **key != *record.key);
        let event = IcEvent { cache: index as u32, map: record.map as i64, state: record.state as u8, segment };
        self.events.entry(event).or_insert((time_us, time_us)).1 = time_us;
    }
}
