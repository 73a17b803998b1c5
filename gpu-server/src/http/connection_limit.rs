//! Bounds the open connections, without letting anyone keep the others out by holding them all.
//!
//! Only a connection that has shown a key counts towards `--max-connections`. When there is no
//! room, the connection that is of least use is closed for the newcomer.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use tokio::sync::watch;

use super::limits::ClientId;

/// This many more may be open that have shown no key, such as a health check's.
const SPARE_CONNECTIONS: usize = 128;
/// An open page answers a ping more often than this.
const SILENCE: Duration = Duration::from_secs(10);

struct Entry {
    /// `None` until it has shown a key.
    client: Option<ClientId>,
    /// How many of the connection's requests are being answered, plus one if it has a stream.
    uses: usize,
    heard: Instant,
    close: watch::Sender<bool>,
}

type Entries = HashMap<u64, Entry>;

pub struct ConnectionLimit {
    most: usize,
    /// The open connections, and the last number that was given to one.
    open: Mutex<(Entries, u64)>,
}

/// One connection, which counts as open until this is dropped.
pub struct Connection {
    pub address: IpAddr,
    number: u64,
    limit: Arc<ConnectionLimit>,
    closed: watch::Receiver<bool>,
}

/// The connection is not idle while this lives.
pub struct InUse(pub Arc<Connection>);

impl ConnectionLimit {
    pub fn new(most: usize) -> Arc<Self> {
        Arc::new(Self {
            most,
            open: Mutex::default(),
        })
    }

    pub fn count(&self) -> usize {
        self.lock().0.len()
    }

    pub fn open(self: &Arc<Self>, address: IpAddr) -> Arc<Connection> {
        let (entries, next) = &mut *self.lock();
        if entries.len() >= self.most + SPARE_CONNECTIONS {
            close_quietest(entries, |entry| entry.client.is_none());
        }
        let (close, closed) = watch::channel(false);
        let entry = Entry {
            client: None,
            uses: 0,
            heard: Instant::now(),
            close,
        };
        *next += 1;
        entries.insert(*next, entry);
        Arc::new(Connection {
            address,
            number: *next,
            limit: self.clone(),
            closed,
        })
    }

    fn lock(&self) -> MutexGuard<'_, (Entries, u64)> {
        self.open.lock().expect("no holder panics")
    }
}

impl Connection {
    /// Counts the connection as this client's. Returns false if there is no room, and none can be made.
    pub fn register(&self, client: ClientId) -> bool {
        let (entries, _) = &mut *self.limit.lock();
        let own = entries.get(&self.number);
        let is_new = own.is_none_or(|own| own.client.is_none());
        let with_key = entries.values().filter(|entry| entry.client.is_some());
        let most = self.limit.most;
        let needs_room = is_new && entries.len() > most && with_key.count() >= most;
        if needs_room && !make_room(entries, client) {
            return false;
        }
        if let Some(own) = entries.get_mut(&self.number) {
            own.client = Some(client);
        }
        true
    }

    pub fn in_use(self: &Arc<Self>) -> InUse {
        self.update(|own| own.uses += 1);
        InUse(self.clone())
    }

    pub fn note_heard(&self) {
        self.update(|_| {});
    }

    /// Resolves when the connection has to close to make room for another.
    pub async fn evicted(&self) {
        let _ = self.closed.clone().wait_for(|&is_closed| is_closed).await;
    }

    fn update(&self, change: impl FnOnce(&mut Entry)) {
        if let Some(own) = self.limit.lock().0.get_mut(&self.number) {
            own.heard = Instant::now();
            change(own);
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.limit.lock().0.remove(&self.number);
    }
}

impl Drop for InUse {
    fn drop(&mut self) {
        self.0.update(|own| own.uses -= 1);
    }
}

/// Closes a connection that is between requests, or else one that has long been silent, or else
/// one of the client that has the most, if that leaves it no fewer than the newcomer.
fn make_room(entries: &mut Entries, newcomer: ClientId) -> bool {
    let mut counts = HashMap::<ClientId, usize>::new();
    for client in entries.values().filter_map(|entry| entry.client) {
        *counts.entry(client).or_default() += 1;
    }
    let own = counts.get(&newcomer).copied().unwrap_or_default();
    let largest = counts.into_iter().filter(|&(_, count)| count > own + 1);
    let largest = largest.max_by_key(|&(_, count)| count);
    // An administrator's upload is silent for as long as it takes.
    let is_searcher = |entry: &Entry| entry.client.is_some_and(|client| client.key.is_some());
    let is_silent = |entry: &Entry| is_searcher(entry) && entry.heard.elapsed() > SILENCE;
    close_quietest(entries, |entry| entry.client.is_some() && entry.uses == 0)
        || close_quietest(entries, is_silent)
        || largest.is_some_and(|(id, _)| close_quietest(entries, |it| it.client == Some(id)))
}

/// Closes the longest silent connection that `may_close` accepts, and returns whether there was one.
fn close_quietest(entries: &mut Entries, may_close: impl Fn(&Entry) -> bool) -> bool {
    let closable = entries.iter().filter(|(_, entry)| may_close(entry));
    let quietest = closable.min_by_key(|(_, entry)| entry.heard);
    let quietest = quietest.map(|(&number, _)| number);
    let closed = quietest.and_then(|number| entries.remove(&number));
    closed.map(|entry| entry.close.send_replace(true)).is_some()
}
