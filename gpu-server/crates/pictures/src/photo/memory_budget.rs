//! Bytes that all threads share. A request that is larger than all of them is granted alone.

use std::sync::{Condvar, Mutex};

pub struct MemoryBudget {
    bytes: u64,
    taken: Mutex<u64>,
    freed: Condvar,
}

/// Given back when dropped.
pub struct Share(&'static MemoryBudget, u64);

impl MemoryBudget {
    pub const fn of(bytes: u64) -> Self {
        Self {
            bytes,
            taken: Mutex::new(0),
            freed: Condvar::new(),
        }
    }

    pub fn wait_for(&'static self, bytes: u64) -> Share {
        let is_full = |taken: &mut u64| *taken > 0 && *taken + bytes > self.bytes;
        let taken = (self.taken.lock()).and_then(|taken| self.freed.wait_while(taken, is_full));
        *taken.expect("no holder panics") += bytes;
        Share(self, bytes)
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        *self.0.taken.lock().expect("no holder panics") -= self.1;
        self.0.freed.notify_all();
    }
}
