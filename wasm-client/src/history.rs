//! Undo and redo.

use std::collections::VecDeque;
use std::mem::replace;

const REMEMBERED_EDITS: usize = 500;

#[derive(Default)]
pub struct History<State> {
    /// In both, the nearest to the present is last.
    past: VecDeque<State>,
    future: Vec<State>,
}

impl<State> History<State> {
    pub fn record(&mut self, before: State) {
        self.future.clear();
        self.past.push_back(before);
        if self.past.len() > REMEMBERED_EDITS {
            self.past.pop_front();
        }
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub fn undo(&mut self, present: &mut State) {
        if let Some(earlier) = self.past.pop_back() {
            self.future.push(replace(present, earlier));
        }
    }

    pub fn redo(&mut self, present: &mut State) {
        if let Some(later) = self.future.pop() {
            self.past.push_back(replace(present, later));
        }
    }
}
