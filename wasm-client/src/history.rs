//! Undo and redo.

use std::collections::VecDeque;
use std::mem::replace;

const REMEMBERED_EDITS: usize = 500;

#[derive(Default)]
pub struct History<T> {
    /// In both lists, the state nearest to the present is last.
    past: VecDeque<T>,
    future: Vec<T>,
}

impl<T> History<T> {
    pub fn record(&mut self, before: T) {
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

    pub fn undo(&mut self, present: &mut T) {
        if let Some(earlier) = self.past.pop_back() {
            self.future.push(replace(present, earlier));
        }
    }

    pub fn redo(&mut self, present: &mut T) {
        if let Some(later) = self.future.pop() {
            self.past.push_back(replace(present, later));
        }
    }
}
