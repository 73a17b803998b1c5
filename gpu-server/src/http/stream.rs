//! The WebSocket: frames or strokes in, embeddings and matches out.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::Result;
use axum::Extension;
use axum::extract::rejection::QueryRejection;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code};
use axum::extract::{Query, State};
use axum::response::Response;
use serde::Deserialize;
use sketchless_shared::prepass::FrameFormat;
use sketchless_shared::protocol::{
    self, Answer, FrameRequest, HEARTBEAT_MS, MAX_FRAME_BYTES, SearchResponse, ServerMessage,
    StrokesRequest,
};
use tokio::task::JoinSet;
use tokio::time::{Instant, MissedTickBehavior, interval_at, sleep_until};
use utoipa::IntoParams;

use super::connection_limit::Connection;
use super::grant::{Choice, Searcher};
use super::limits::{Lane, MAX_BODY_BYTES};
use super::{ApiError, App};
use crate::gallery::Gallery;
use crate::library::{Shelf, Shelved};

const READ_BUFFER_BYTES: usize = 16 << 10;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Options {
    /// Whether each binary message is compressed, as raw DEFLATE.
    #[serde(default)]
    deflate: bool,
}

/// What a model takes. A stream is told this once.
#[derive(Clone, Copy, PartialEq)]
struct Intake {
    frame: FrameFormat,
    strokes: bool,
}

impl Intake {
    fn of(shelved: &Shelved) -> Option<Self> {
        let architecture = shelved.gallery.as_ref()?.engine.architecture();
        Some(Self {
            frame: architecture.frame(),
            strokes: architecture.history().is_some(),
        })
    }
}

enum Request {
    Frame(FrameRequest),
    Strokes(StrokesRequest),
}

struct Conversation {
    app: App,
    connection: Arc<Connection>,
    socket: WebSocket,
    searcher: Searcher,
    shelf: Shelf,
    deflate: bool,
    /// These two are what the client has been told.
    progress: Option<(usize, usize)>,
    gallery: Option<std::sync::Weak<Gallery>>,
}

/// The WebSocket, whose messages docs/api.md describes
#[utoipa::path(get, path = "/api/v1/stream", operation_id = "stream", params(Choice, Options), responses((status = SWITCHING_PROTOCOLS)))]
pub async fn open(
    State(app): State<App>,
    Extension(searcher): Extension<Searcher>,
    Extension(connection): Extension<Arc<Connection>>,
    options: Result<Query<Options>, QueryRejection>,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response, ApiError> {
    let (mut shelf, upgrade, deflate) = (searcher.shelf()?, upgrade?, options?.deflate);
    let shelved = shelf.wait_for(|shelved| shelved.gallery.is_some()).await;
    let intake = shelved
        .ok()
        .and_then(|shelved| Intake::of(&shelved))
        .ok_or_else(ApiError::not_found)?;
    let limit = if intake.strokes {
        MAX_BODY_BYTES
    } else {
        MAX_FRAME_BYTES
    };
    let upgrade = upgrade
        .max_message_size(limit)
        .max_frame_size(limit)
        .read_buffer_size(READ_BUFFER_BYTES);
    let in_use = connection.in_use();
    Ok(upgrade.on_upgrade(async move |socket| {
        let mut conversation = Conversation {
            app,
            connection,
            socket,
            searcher,
            shelf,
            deflate,
            progress: None,
            gallery: None,
        };
        let converse = async {
            // A socket that fails has nobody left to tell.
            if let Ok(reason) = conversation.run(intake).await {
                let close = CloseFrame {
                    code: close_code::AWAY,
                    reason: reason.into(),
                };
                let _ = conversation.socket.send(Message::Close(Some(close))).await;
            }
        };
        tokio::select! {
            () = converse => {}
            () = in_use.0.displaced() => {}
        }
        drop(in_use);
    }))
}

impl Conversation {
    /// Gives the reason for closing.
    async fn run(&mut self, intake: Intake) -> Result<&'static str> {
        let Intake { frame, strokes } = intake;
        self.send(ServerMessage::Hello {
            protocol: protocol::VERSION,
            frame,
            strokes,
        })
        .await?;
        self.shelf.mark_changed();
        let period = Duration::from_millis(HEARTBEAT_MS.into());
        let mut heartbeat = interval_at(Instant::now() + period, period);
        heartbeat.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let (mut stopping, idle) = (self.app.stopping.subscribe(), self.app.limits.idle);
        let mut heard = Instant::now();
        // One frame is searched at a time, and only the newest waits its turn.
        let (mut searching, mut waiting) = (JoinSet::new(), None);
        loop {
            tokio::select! {
                biased;
                Some(answer) = searching.join_next() => self.send(answer?).await?,
                _ = async { stopping.wait_for(|&is_stopping| is_stopping).await.is_ok() }, if searching.is_empty() => {
                    return Ok("the server is stopping");
                }
                changed = self.shelf.changed() => {
                    if changed.is_err() {
                        return Ok("the gallery has been deleted");
                    }
                    if let Err(refusal) = self.searcher.ensure_not_revoked() {
                        return self.refuse(refusal).await;
                    }
                    if Intake::of(&self.shelf.borrow()) != Some(intake) {
                        return Ok("the model has changed; connect again");
                    }
                    if self.gallery.is_none() {
                        heard = Instant::now();
                    }
                    self.announce().await?;
                }
                _ = heartbeat.tick() => {
                    if let Err(refusal) = self.searcher.ensure_not_revoked() {
                        return self.refuse(refusal).await;
                    }
                    if self.searcher.is_live {
                        self.send(ServerMessage::Heartbeat).await?;
                        // A browser answers this by itself, so an open page is never idle.
                        self.socket.send(Message::Ping(Default::default())).await?;
                    }
                }
                received = self.socket.recv() => {
                    heard = Instant::now();
                    self.connection.note_heard();
                    match received {
                        Some(Ok(message)) => match read(message, intake, self.deflate, &self.searcher).await {
                            Ok(Some(request)) => {
                                let is_dropped = waiting.replace(request).is_some();
                                self.app.metrics.dropped_frames.fetch_add(is_dropped.into(), Relaxed);
                            }
                            Ok(None) => {}
                            Err(error) => self.send(complain(error)).await?,
                        },
                        Some(Err(error)) => {
                            let message = format!("the frame cannot be read, and the stream will close: {error}");
                            return self.refuse(ApiError::unprocessable("unreadable_frame", message)).await;
                        }
                        None => return Ok(""),
                    }
                }
                () = sleep_until(heard + idle), if searching.is_empty() => return Ok("nothing was sent for too long"),
            }
            if let Some(request) = waiting.take_if(|_| searching.is_empty()) {
                if let Err(refusal) = self.searcher.ensure_not_revoked() {
                    return self.refuse(refusal).await;
                }
                let (app, searcher, gallery) = (
                    self.app.clone(),
                    self.searcher.clone(),
                    self.searcher.searchable(&self.shelf.borrow()),
                );
                searching.spawn(async move {
                    answer(&app, &searcher, gallery, intake, request)
                        .await
                        .unwrap_or_else(complain)
                });
            }
        }
    }

    /// A live stream hears of every change. Another hears of progress until the gallery is whole.
    async fn announce(&mut self) -> Result<()> {
        if self.gallery.is_some() && !self.searcher.is_live {
            return Ok(());
        }
        let shelved = self.shelf.borrow_and_update().clone();
        let gallery = self.searcher.searchable(&shelved).ok();
        let Shelved { done, total, .. } = shelved;
        let is_news = self
            .progress
            .map_or(done < total, |told| told != (done, total));
        if is_news && (gallery.is_none() || self.searcher.is_live) {
            self.progress = Some((done, total));
            self.send(ServerMessage::Indexing { done, total }).await?;
        }
        let is_told = |gallery: &Arc<Gallery>| {
            self.gallery
                .as_ref()
                .is_some_and(|told| told.ptr_eq(&Arc::downgrade(gallery)))
        };
        if let Some(gallery) = gallery.filter(|gallery| !is_told(gallery)) {
            self.gallery = Some(Arc::downgrade(&gallery));
            let summary = gallery.summary(self.searcher.naming());
            // A client that has stopped reading must not keep a gallery in memory.
            drop((gallery, shelved));
            self.send(ServerMessage::Gallery(summary)).await?;
        }
        Ok(())
    }

    async fn refuse(&mut self, refusal: ApiError) -> Result<&'static str> {
        self.send(complain(refusal)).await.map(|()| "refused")
    }

    async fn send(&mut self, message: ServerMessage) -> Result<()> {
        Ok(self
            .socket
            .send(Message::text(serde_json::to_string(&message)?))
            .await?)
    }
}

/// `None` for a message of the WebSocket's own, such as a ping.
async fn read(
    message: Message,
    intake: Intake,
    deflate: bool,
    searcher: &Searcher,
) -> Result<Option<Request>, ApiError> {
    Ok(Some(match (message, intake.strokes) {
        (Message::Binary(bytes), false) if deflate => {
            Request::Frame(FrameRequest::from_deflated(&bytes, intake.frame)?)
        }
        (Message::Binary(bytes), false) => {
            Request::Frame(FrameRequest::from_bytes(&bytes, intake.frame)?)
        }
        (Message::Text(text), true) => Request::Strokes(
            searcher
                .run(Lane::for_text(text.len()), || {
                    Ok(StrokesRequest::from_json(&text)?)
                })
                .await?,
        ),
        (Message::Text(_), false) => {
            let advice = "the stream takes binary frames; send JSON drawings to /api/v1/search";
            return Err(ApiError::unprocessable("not_a_frame", advice));
        }
        (Message::Binary(_), true) => {
            let advice = "this model needs a drawing's history; send its strokes as JSON text";
            return Err(ApiError::unprocessable("needs_strokes", advice));
        }
        _ => return Ok(None),
    }))
}

async fn answer(
    app: &App,
    searcher: &Searcher,
    gallery: Result<Arc<Gallery>, ApiError>,
    intake: Intake,
    request: Request,
) -> Result<ServerMessage, ApiError> {
    let (gallery, began) = (gallery?, Instant::now());
    let architecture = gallery.engine.architecture();
    let (sequence, wishes, replay) = match request {
        Request::Frame(_) if architecture.frame() != intake.frame => {
            return Err(ApiError::unprocessable(
                "wrong_frame_size",
                "the model has changed; connect again",
            ));
        }
        Request::Frame(FrameRequest {
            sequence,
            k,
            frame,
            steering,
            lesson,
        }) => (
            sequence,
            gallery.wishes(k, &steering, &lesson, searcher.naming())?,
            frame.into(),
        ),
        Request::Strokes(StrokesRequest { sequence, search }) => (
            sequence,
            gallery.wishes(
                search.k,
                &search.steering,
                &search.lesson,
                searcher.naming(),
            )?,
            searcher.rasterise(&search.drawing, &gallery).await?,
        ),
    };
    let (
        SearchResponse {
            embedding,
            matches,
            rank,
        },
        timings,
    ) = searcher.search(&gallery, replay, &wishes).await?;
    app.metrics.searched(began.elapsed());
    Ok(ServerMessage::Answer(Answer {
        sequence,
        embedding,
        matches,
        rank,
        timings,
    }))
}

fn complain(error: ApiError) -> ServerMessage {
    ServerMessage::Error(error.body)
}
