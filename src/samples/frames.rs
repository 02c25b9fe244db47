//! The distinct frames of a run. There are some thousands, and millions of nodes that refer to them.

use std::ops::Index;

use indexmap::IndexSet;

use crate::model::{CodeId, FrameId, FunctionId, Id};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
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

#[derive(Default)]
pub(crate) struct Frames(IndexSet<Frame, foldhash::fast::RandomState>);

impl Frames {
    #[inline]
    pub fn intern(&mut self, frame: Frame) -> FrameId {
        FrameId::at(self.0.insert_full(frame).0)
    }

    /// In the order of their ids.
    pub fn iter(&self) -> impl Iterator<Item = Frame> {
        self.0.iter().copied()
    }
}

impl Index<FrameId> for Frames {
    type Output = Frame;

    #[inline]
    fn index(&self, id: FrameId) -> &Frame {
        &self.0[id.index()]
    }
}
