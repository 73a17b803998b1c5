//! What keeps memory bounded, and one client from holding up the others.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::http::StatusCode;
use futures_util::StreamExt;
use sketchless_shared::drawing::MAX_POINTS;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::task::block_in_place;
use tokio::time::{Instant, timeout, timeout_at};

use super::ApiError;

/// Room for the most points that a drawing may have, with times and pressures, in full precision.
pub const MAX_BODY_BYTES: usize = 16 << 20;
/// All bodies together may hold this much beyond their free part, which any usual drawing fits in.
const SHARED_BODY_BYTES: usize = 256 << 20;
const FREE_BODY_BYTES: usize = 64 << 10;
const MOST_WAITING_FILES: usize = 256;
/// A client that is still sending may never read a refusal, if the connection is closed on it.
const LINGER: Duration = Duration::from_secs(5);

pub struct Limits {
    pub connections: usize,
    pub seats: Arc<Semaphore>,
    pub idle: Duration,
    body_bytes: Semaphore,
    /// Short work that blocks a thread.
    light: Semaphore,
    /// Pictures are worked on one at a time, which leaves room for those who are drawing.
    heavy: Semaphore,
    waiting_files: Semaphore,
}

/// A request's body, which counts against the shared memory until it is dropped.
pub struct Payload<'a> {
    pub bytes: Vec<u8>,
    share: SemaphorePermit<'a>,
}

impl Limits {
    pub fn new(connections: usize, idle: Duration) -> Self {
        Self {
            connections,
            seats: Arc::new(Semaphore::new(connections)),
            idle,
            body_bytes: Semaphore::new(SHARED_BODY_BYTES),
            light: Semaphore::new(2 * rayon::current_num_threads()),
            heavy: Semaphore::new(1),
            waiting_files: Semaphore::new(MOST_WAITING_FILES),
        }
    }

    pub async fn light<T>(&self, work: impl FnOnce() -> T) -> T {
        let _turn = self.light.acquire().await;
        block_in_place(work)
    }

    pub async fn heavy<T>(
        &self,
        work: impl FnOnce() -> Result<T, ApiError>,
    ) -> Result<T, ApiError> {
        let too_busy = |_| {
            ApiError::too_busy(&format!(
                "{MOST_WAITING_FILES} pictures are waiting to be worked on"
            ))
        };
        let _place = self.waiting_files.try_acquire().map_err(too_busy)?;
        let _turn = self.heavy.acquire().await;
        block_in_place(work)
    }

    /// Only bytes that have arrived are counted, so a client that stalls holds little.
    pub async fn read(&self, body: Body, most: usize) -> Result<Payload<'_>, ApiError> {
        let declared = axum::body::HttpBody::size_hint(&body).lower();
        let (mut chunks, deadline) = (body.into_data_stream(), Instant::now() + self.idle);
        let take = |bytes: usize| {
            let taken = self.body_bytes.try_acquire_many(bytes as u32);
            taken.map_err(|_| ApiError::too_busy("too many large requests are being received"))
        };
        let mut payload = Payload {
            bytes: Vec::new(),
            share: take(0)?,
        };
        let refusal = loop {
            if declared.max(payload.bytes.len() as u64) > most as u64 {
                let advice =
                    format!("send a smaller picture, or a drawing of at most {MAX_POINTS} points");
                let message = format!("the request is over {} MiB; {advice}", most >> 20);
                break ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", message);
            }
            let stalled = |_| {
                ApiError::new(
                    StatusCode::REQUEST_TIMEOUT,
                    "stalled",
                    "the request's body took too long to arrive",
                )
            };
            let Some(chunk) = timeout_at(deadline, chunks.next()).await.map_err(stalled)? else {
                return Ok(payload);
            };
            let broken =
                |error| ApiError::bad_request(format!("the request's body broke off: {error}"));
            payload.bytes.extend(chunk.map_err(broken)?);
            match take(
                payload.bytes.len().saturating_sub(FREE_BODY_BYTES) - payload.share.num_permits(),
            ) {
                Ok(more) => payload.share.merge(more),
                Err(refusal) => break refusal,
            }
        };
        tokio::spawn(timeout(LINGER, async move {
            while let Some(Ok(_)) = chunks.next().await {}
        }));
        Err(refusal)
    }
}
