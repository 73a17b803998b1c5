//! The WebSocket: frames or strokes in, embeddings and matches out.

use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::Result;
use axum::Extension;
use axum::extract::rejection::QueryRejection;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code};
use axum::extract::{self, State};
use axum::response::Response;
use serde::Deserialize;
use sketchless_core::InputError;
use sketchless_core::limits::MAX_MESSAGE_BYTES;
use sketchless_core::prepass::FrameFormat;
use sketchless_core::protocol::{HEARTBEAT_MS, Query, QueryInk, ServerMessage, VERSION};
use sketchless_service::{Gallery, GalleryStatus, GalleryWatch};
use tokio::task::JoinSet;
use tokio::time::{Instant, MissedTickBehavior, interval_at, sleep_until};
use utoipa::IntoParams;

use super::app::App;
use super::connection_limit::Connection;
use super::error::ApiError;
use super::limits::{MAX_BODY_BYTES, WorkKind};
use super::searcher::{GalleryParameters, Searcher};

const READ_BUFFER_BYTES: usize = 16 << 10;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Options {
    /// Whether each binary message is compressed, as raw DEFLATE.
    #[serde(default)]
    deflate: bool,
}

/// What the hello says of the model. The stream is closed if that changes.
#[derive(Clone, Copy, PartialEq)]
struct StreamFormat {
    frame: FrameFormat,
    /// Whether it needs a drawing's history, and so takes no frames.
    strokes: bool,
}

impl StreamFormat {
    fn of(status: &GalleryStatus) -> Option<Self> {
        let input = status.gallery.as_ref()?.engine.input();
        Some(Self {
            frame: input.frame,
            strokes: input.history.is_some(),
        })
    }
}

struct OpenStream {
    app: App,
    connection: Arc<Connection>,
    socket: WebSocket,
    searcher: Searcher,
    changes: GalleryWatch,
    deflate: bool,
    /// The progress and the gallery that the client was last told of.
    progress: Option<(usize, usize)>,
    gallery: Option<Weak<Gallery>>,
}

/// The WebSocket, whose messages docs/api.md describes
#[utoipa::path(get, path = "/api/v1/stream", operation_id = "stream", params(GalleryParameters, Options), responses((status = SWITCHING_PROTOCOLS)))]
pub async fn open(
    State(app): State<App>,
    Extension(searcher): Extension<Searcher>,
    Extension(connection): Extension<Arc<Connection>>,
    options: Result<extract::Query<Options>, QueryRejection>,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response, ApiError> {
    let (mut changes, upgrade, deflate) = (searcher.watch_gallery()?, upgrade?, options?.deflate);
    let status = changes.wait_for(|status| status.gallery.is_some()).await;
    let format = status.ok().and_then(|status| StreamFormat::of(&status));
    let format = format.ok_or_else(ApiError::not_found)?;
    let limit = if format.strokes {
        MAX_BODY_BYTES
    } else {
        MAX_MESSAGE_BYTES
    };
    let upgrade = upgrade
        .max_message_size(limit)
        .max_frame_size(limit)
        .read_buffer_size(READ_BUFFER_BYTES);
    let in_use = connection.in_use();
    Ok(upgrade.on_upgrade(async move |socket| {
        let mut stream = OpenStream {
            app,
            connection,
            socket,
            searcher,
            changes,
            deflate,
            progress: None,
            gallery: None,
        };
        let serve = async {
            // A socket that fails has nobody left to tell.
            if let Ok(reason) = stream.run(format).await {
                let close = CloseFrame {
                    code: close_code::AWAY,
                    reason: reason.into(),
                };
                let _ = stream.socket.send(Message::Close(Some(close))).await;
            }
        };
        tokio::select! {
            () = serve => {}
            () = in_use.0.evicted() => {}
        }
        drop(in_use);
    }))
}

impl OpenStream {
    /// Answers queries until the stream must close, and returns the reason.
    async fn run(&mut self, format: StreamFormat) -> Result<&'static str> {
        let StreamFormat { frame, strokes } = format;
        let hello = ServerMessage::Hello {
            protocol: VERSION,
            frame,
            strokes,
        };
        self.send(hello).await?;
        self.changes.mark_changed();
        let period = Duration::from_millis(HEARTBEAT_MS.into());
        let mut heartbeat = interval_at(Instant::now() + period, period);
        heartbeat.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let (mut stopping, idle) = (self.app.stopping.subscribe(), self.app.limits.idle);
        let mut heard = Instant::now();
        // One query is searched at a time, and only the newest waits its turn.
        let (mut searching, mut waiting) = (JoinSet::new(), None);
        loop {
            tokio::select! {
                biased;
                Some(answer) = searching.join_next() => self.send(answer?).await?,
                _ = async { stopping.wait_for(|&is_stopping| is_stopping).await.is_ok() }, if searching.is_empty() => {
                    return Ok("the server is stopping");
                }
                changed = self.changes.changed() => {
                    if changed.is_err() {
                        return Ok("the gallery has been deleted");
                    }
                    if let Err(refusal) = self.searcher.ensure_not_revoked() {
                        return self.refuse(refusal).await;
                    }
                    if StreamFormat::of(&self.changes.borrow()) != Some(format) {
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
                        Some(Ok(message)) => match read(message, format, self.deflate, &self.searcher).await {
                            Ok(Some(query)) => {
                                let is_dropped = waiting.replace(query).is_some();
                                self.app.metrics.dropped_frames.inc_by(is_dropped.into());
                            }
                            Ok(None) => {}
                            Err(error) => self.send(error_message(error)).await?,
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
            if let Some(query) = waiting.take_if(|_| searching.is_empty()) {
                if let Err(refusal) = self.searcher.ensure_not_revoked() {
                    return self.refuse(refusal).await;
                }
                let gallery = self.searcher.searchable(&self.changes.borrow());
                let searcher = self.searcher.clone();
                searching.spawn(async move {
                    let answered = answer(&searcher, gallery, format, query).await;
                    answered.unwrap_or_else(error_message)
                });
            }
        }
    }

    /// Tells a live stream of every change, and any other stream of progress until the gallery is indexed.
    async fn announce(&mut self) -> Result<()> {
        if self.gallery.is_some() && !self.searcher.is_live {
            return Ok(());
        }
        let status = self.changes.borrow_and_update().clone();
        let gallery = self.searcher.searchable(&status).ok();
        let GalleryStatus { done, total, .. } = status;
        let is_news = (self.progress).map_or(done < total, |told| told != (done, total));
        if is_news && (gallery.is_none() || self.searcher.is_live) {
            self.progress = Some((done, total));
            self.send(ServerMessage::Indexing { done, total }).await?;
        }
        let is_told = |gallery: &Arc<Gallery>| {
            self.gallery.as_ref().map(Weak::as_ptr) == Some(Arc::as_ptr(gallery))
        };
        if let Some(gallery) = gallery.filter(|gallery| !is_told(gallery)) {
            self.gallery = Some(Arc::downgrade(&gallery));
            let summary = gallery.summary(self.searcher.naming());
            // A client that has stopped reading must not keep a gallery in memory.
            drop((gallery, status));
            self.send(ServerMessage::Gallery(summary)).await?;
        }
        Ok(())
    }

    async fn refuse(&mut self, refusal: ApiError) -> Result<&'static str> {
        self.send(error_message(refusal)).await.map(|()| "refused")
    }

    async fn send(&mut self, message: ServerMessage) -> Result<()> {
        let text = Message::text(serde_json::to_string(&message)?);
        Ok(self.socket.send(text).await?)
    }
}

/// `None` for a message of the WebSocket's own, such as a ping.
async fn read(
    message: Message,
    format: StreamFormat,
    deflate: bool,
    searcher: &Searcher,
) -> Result<Option<Query>, ApiError> {
    Ok(Some(match message {
        Message::Text(text) => {
            let parse = || Ok(Query::from_json(&text)?);
            let query = searcher.run(WorkKind::for_text(text.len()), parse).await?;
            // A query may be dropped for a newer one, so only its number tells which is answered.
            let unnumbered = || InputError::WrongShape("missing field `sequence`".into());
            query.sequence.ok_or_else(unnumbered)?;
            query
        }
        Message::Binary(_) if format.strokes => {
            let advice = "this model needs a drawing's history; send its strokes as JSON text";
            return Err(ApiError::unprocessable("needs_strokes", advice));
        }
        Message::Binary(bytes) if deflate => Query::from_deflated(&bytes, format.frame)?,
        Message::Binary(bytes) => Query::from_binary(&bytes, format.frame)?,
        _ => return Ok(None),
    }))
}

async fn answer(
    searcher: &Searcher,
    gallery: Result<Arc<Gallery>, ApiError>,
    format: StreamFormat,
    query: Query,
) -> Result<ServerMessage, ApiError> {
    let (gallery, began) = (gallery?, Instant::now().into_std());
    if matches!(query.ink, Some(QueryInk::Frames(_)))
        && gallery.engine.input().frame != format.frame
    {
        let advice = "the model has changed; connect again";
        return Err(ApiError::unprocessable("wrong_frame_size", advice));
    }
    let (mut answer, timings) = searcher.search(&gallery, query, began).await?;
    answer.timings = Some(timings);
    Ok(ServerMessage::Answer(answer))
}

fn error_message(error: ApiError) -> ServerMessage {
    ServerMessage::Error(error.body)
}
