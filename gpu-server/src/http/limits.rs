//! What keeps memory bounded, and one client from holding up the others.
//!
//! A whole school may be one client, and so may someone greedy within it. Work is therefore also
//! divided by its kind, and slow kinds never wait in the same queue as quick ones.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use axum::body::Body;
use axum::http::StatusCode;
use futures_util::StreamExt;
use sketchless_core::drawing::Drawing;
use sketchless_core::limits::MAX_POINTS;
use sketchless_service::KeyId;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::task::block_in_place;
use tokio::time::{Instant, timeout, timeout_at};

use super::error::ApiError;

/// Room for the most points that a drawing may have, with times and pressures, in full precision.
pub const MAX_BODY_BYTES: usize = 16 << 20;
/// All bodies together may hold this much beyond their free part, which any usual drawing fits in.
const SHARED_BODY_BYTES: usize = 256 << 20;
const BODY_BYTES_A_CLIENT: usize = SHARED_BODY_BYTES / 2;
const FREE_BODY_BYTES: usize = 64 << 10;
/// How many requests of one slow kind a client may have waiting.
const MOST_WAITING: usize = 256;
/// A client that is still sending may never read a refusal, if the connection is closed on it.
const LINGER: Duration = Duration::from_secs(5);
/// A drawing within these takes about a millisecond. The ink is in widths of the canvas.
const MOST_QUICK_BYTES: usize = 128 << 10;
const MOST_QUICK_POINTS: usize = 10_000;
const MOST_QUICK_INK: f32 = 150.0;

/// One key at one address. The admin key has no number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ClientId {
    pub key: Option<KeyId>,
    pub address: IpAddr,
}

/// A kind of work, with a queue and workers of its own.
#[derive(Clone, Copy, PartialEq)]
pub enum WorkKind {
    /// Thumbnails, and reading usual drawings.
    Quick,
    /// Embedding and scanning.
    Search,
    Shadows,
    LongDrawings,
    SketchFiles,
}

impl WorkKind {
    const ALL: [Self; 5] = [
        Self::Quick,
        Self::Search,
        Self::Shadows,
        Self::LongDrawings,
        Self::SketchFiles,
    ];

    pub fn for_text(bytes: usize) -> Self {
        if bytes <= MOST_QUICK_BYTES {
            Self::Quick
        } else {
            Self::LongDrawings
        }
    }

    pub fn for_drawing(drawing: &Drawing) -> Self {
        let is_quick =
            drawing.points().count() <= MOST_QUICK_POINTS && drawing.ink_length() <= MOST_QUICK_INK;
        if is_quick {
            Self::Quick
        } else {
            Self::LongDrawings
        }
    }

    fn is_slow(self) -> bool {
        !matches!(self, Self::Quick | Self::Search)
    }

    fn workers_a_client(self) -> usize {
        let cores = rayon::current_num_threads();
        match self {
            Self::Quick => 2 * cores,
            Self::Search => 8 * cores,
            Self::Shadows | Self::LongDrawings => cores.div_ceil(2),
            // One may decode 120 megapixels.
            Self::SketchFiles => 1,
        }
    }

    /// A slow kind has one more worker than any one client can hold.
    fn workers(self) -> usize {
        self.workers_a_client() + usize::from(self.is_slow())
    }
}

/// One client's share. Its work queues here before it joins the common queue, so clients take turns.
pub struct Client {
    workers: [Semaphore; WorkKind::ALL.len()],
    waiting: [Semaphore; WorkKind::ALL.len()],
    body_bytes: Semaphore,
}

pub struct Limits {
    pub idle: Duration,
    body_bytes: Semaphore,
    workers: [Semaphore; WorkKind::ALL.len()],
    clients: Mutex<HashMap<ClientId, Weak<Client>>>,
}

/// A request's body, which counts against the shared memory until it is dropped.
pub struct BufferedBody<'a> {
    pub bytes: Vec<u8>,
    shares: Vec<SemaphorePermit<'a>>,
}

impl Limits {
    pub fn new(idle: Duration) -> Self {
        Self {
            idle,
            body_bytes: Semaphore::new(SHARED_BODY_BYTES),
            workers: WorkKind::ALL.map(|kind| Semaphore::new(kind.workers())),
            clients: Mutex::default(),
        }
    }

    pub fn client(&self, id: ClientId) -> Arc<Client> {
        let mut clients = self.clients.lock().expect("no holder panics");
        if let Some(client) = clients.get(&id).and_then(Weak::upgrade) {
            return client;
        }
        let client = Arc::new(Client {
            workers: WorkKind::ALL.map(|kind| Semaphore::new(kind.workers_a_client())),
            waiting: WorkKind::ALL.map(|_| Semaphore::new(MOST_WAITING)),
            body_bytes: Semaphore::new(BODY_BYTES_A_CLIENT),
        });
        if clients.len() == clients.capacity() {
            clients.retain(|_, client| client.strong_count() > 0);
        }
        clients.insert(id, Arc::downgrade(&client));
        client
    }

    /// Waits for a worker, which is held until the result is dropped.
    pub async fn turn<'a>(
        &'a self,
        client: &'a Client,
        kind: WorkKind,
    ) -> Result<impl Sized + 'a, ApiError> {
        let too_many = |_| {
            ApiError::too_busy(&format!(
                "{MOST_WAITING} slow requests of yours are waiting"
            ))
        };
        let queue = &client.waiting[kind as usize];
        let waiting = kind.is_slow().then(|| queue.try_acquire());
        let _waiting = waiting.transpose().map_err(too_many)?;
        let own = client.workers[kind as usize].acquire().await;
        Ok((own, self.workers[kind as usize].acquire().await))
    }

    /// Waits for a worker, and then runs `work`, which may block its thread.
    pub async fn run<T>(
        &self,
        client: &Client,
        kind: WorkKind,
        work: impl FnOnce() -> Result<T, ApiError>,
    ) -> Result<T, ApiError> {
        let _turn = self.turn(client, kind).await?;
        block_in_place(work)
    }

    /// Only bytes that have arrived are counted, so a client that stalls holds little. An
    /// administrator gives no `client`, and may use all the memory.
    pub async fn read<'a>(
        &'a self,
        client: Option<&'a Client>,
        body: Body,
        most: usize,
    ) -> Result<BufferedBody<'a>, ApiError> {
        let declared = axum::body::HttpBody::size_hint(&body).lower();
        let (mut chunks, deadline) = (body.into_data_stream(), Instant::now() + self.idle);
        let own = client.map(|client| &client.body_bytes);
        let take = |bytes: usize| {
            let pools = std::iter::once(&self.body_bytes).chain(own);
            let taken = pools.map(|pool| pool.try_acquire_many(bytes as u32));
            let taken: Result<Vec<_>, _> = taken.collect();
            taken.map_err(|_| ApiError::too_busy("too many large requests are being received"))
        };
        let mut buffered = BufferedBody {
            bytes: Vec::new(),
            shares: take(0)?,
        };
        let refusal = loop {
            if declared.max(buffered.bytes.len() as u64) > most as u64 {
                let advice =
                    format!("send a smaller picture, or a drawing of at most {MAX_POINTS} points");
                let message = format!("the request is over {} MiB; {advice}", most >> 20);
                break ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", message);
            }
            let stalled = |_| {
                let message = "the request's body took too long to arrive";
                ApiError::new(StatusCode::REQUEST_TIMEOUT, "stalled", message)
            };
            let Some(chunk) = timeout_at(deadline, chunks.next()).await.map_err(stalled)? else {
                return Ok(buffered);
            };
            let broken =
                |error| ApiError::bad_request(format!("the request's body broke off: {error}"));
            buffered.bytes.extend(chunk.map_err(broken)?);
            let counted = buffered.bytes.len().saturating_sub(FREE_BODY_BYTES);
            match take(counted - buffered.shares[0].num_permits()) {
                Ok(more) => (buffered.shares.iter_mut().zip(more))
                    .for_each(|(share, more)| share.merge(more)),
                Err(refusal) => break refusal,
            }
        };
        tokio::spawn(timeout(LINGER, async move {
            while let Some(Ok(_)) = chunks.next().await {}
        }));
        Err(refusal)
    }
}
