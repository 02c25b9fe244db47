//! A table of distinct strings.

use foldhash::HashMap;

#[derive(Default)]
pub(super) struct Strings {
    /// By id.
    pub list: Vec<String>,
    ids: HashMap<String, u32>,
}

impl Strings {
    /// Adds the text if it is new.
    pub fn id(&mut self, text: &str) -> u32 {
        if let Some(id) = self.ids.get(text) {
            return *id;
        }
        let id = self.list.len() as u32;
        self.list.push(text.into());
        self.ids.insert(text.into(), id);
        id
    }
}
