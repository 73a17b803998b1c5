//! A limit on memory that all threads share. A request for more than the limit is granted when no
//! other thread holds any.

use std::sync::{Condvar, Mutex};

pub struct MemoryBudget {
    bytes: u64,
    taken: Mutex<u64>,
    freed: Condvar,
}

/// The bytes go back to the budget when this is dropped.
pub struct Reservation(&'static MemoryBudget, u64);

impl MemoryBudget {
    pub const fn of(bytes: u64) -> Self {
        Self {
            bytes,
            taken: Mutex::new(0),
            freed: Condvar::new(),
        }
    }

    pub fn wait_for(&'static self, bytes: u64) -> Reservation {
        let is_full = |taken: &mut u64| *taken > 0 && *taken + bytes > self.bytes;
        let taken = (self.taken.lock()).and_then(|taken| self.freed.wait_while(taken, is_full));
        *taken.expect("no holder panics") += bytes;
        Reservation(self, bytes)
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        *self.0.taken.lock().expect("no holder panics") -= self.1;
        self.0.freed.notify_all();
    }
}
