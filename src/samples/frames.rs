//! The distinct frames of a run. There are some thousands, and millions of nodes that refer to them.

use std::hash::{Hash, Hasher};
use std::ops::Index;

use foldhash::HashMap;

use crate::model::{CodeId, FrameId, FunctionId, Id};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Frame {
    pub function: FunctionId,
    /// For an inlined frame, the code that it was inlined into.
    pub code: Option<CodeId>,
    pub inlined: bool,
}

impl Frame {
    pub fn without_code(function: FunctionId) -> Self {
        Self { function, code: None, inlined: false }
    }
}

/// As one word, since every node that is loaded is hashed.
impl Hash for Frame {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let code = self.code.map_or(0, |code| code.index() + 1) as u64;
        state.write_u64((self.function.index() as u64) << 33 | code << 1 | u64::from(self.inlined));
    }
}

#[derive(Default)]
pub(crate) struct Frames {
    rows: Vec<Frame>,
    ids: HashMap<Frame, FrameId>,
}

impl Frames {
    #[inline]
    pub fn intern(&mut self, frame: Frame) -> FrameId {
        self.ids.get(&frame).copied().unwrap_or_else(|| self.add(frame))
    }

    #[cold]
    fn add(&mut self, frame: Frame) -> FrameId {
        let id = Id::push(&mut self.rows, frame);
        self.ids.insert(frame, id);
        id
    }

    /// In the order of their ids.
    pub fn iter(&self) -> impl Iterator<Item = Frame> {
        self.rows.iter().copied()
    }
}

impl Index<FrameId> for Frames {
    type Output = Frame;

    #[inline]
    fn index(&self, id: FrameId) -> &Frame {
        &self.rows[id]
    }
}
