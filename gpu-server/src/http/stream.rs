//! The WebSocket: frames or strokes in, embeddings and matches out.

use anyhow::Result;
use axum::extract::State;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::response::Response;
use sketchless_shared::drawing::Drawing;
use sketchless_shared::prepass::Frame;
use sketchless_shared::protocol::{
    self, Answer, FrameRequest, SearchResponse, ServerMessage, StrokesRequest,
};
use sketchless_shared::steering::Steering;
use tokio::task::{JoinSet, block_in_place};

use super::{ApiError, App, MAX_BODY_BYTES, Readiness};
use crate::model::Replay;

const MAX_FRAME_BYTES: usize = 1 << 20;

struct Request {
    sequence: u32,
    k: usize,
    steering: Steering,
    query: Query,
}

enum Query {
    Frame(Frame),
    Strokes(Drawing),
}

pub async fn open(
    State(app): State<App>,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response, ApiError> {
    let limit = if takes_strokes(&app) {
        MAX_BODY_BYTES
    } else {
        MAX_FRAME_BYTES
    };
    let upgrade = upgrade?.max_message_size(limit).max_frame_size(limit);
    Ok(upgrade.on_upgrade(async |socket| {
        // A socket that fails has nobody left to tell.
        let _ = converse(socket, app).await;
    }))
}

async fn converse(mut socket: WebSocket, app: App) -> Result<()> {
    send(
        &mut socket,
        ServerMessage::Hello {
            protocol: protocol::VERSION,
            frame: app.architecture.frame(),
            strokes: takes_strokes(&app),
        },
    )
    .await?;
    let mut readiness = app.readiness.clone();
    readiness.mark_changed();
    // One frame is searched at a time, and only the newest waits its turn.
    let mut searching = JoinSet::new();
    let mut waiting = None;
    loop {
        let reply = tokio::select! {
            biased;
            Ok(()) = readiness.changed() => Some(announce(&readiness.borrow_and_update())),
            Some(answer) = searching.join_next() => Some(answer?),
            received = socket.recv() => match received {
                Some(Ok(message)) => match read(message, &app) {
                    Ok(request) => {
                        waiting = request.or(waiting);
                        None
                    }
                    Err(error) => Some(complain(error)),
                },
                Some(Err(error)) => {
                    let message = format!("the frame cannot be read, and the stream will close: {error}");
                    return send(&mut socket, complain(refusal("unreadable_frame", &message))).await;
                }
                None => return Ok(()),
            },
        };
        if let Some(reply) = reply {
            send(&mut socket, reply).await?;
        }
        if let Some(request) = waiting.take_if(|_| searching.is_empty()) {
            let app = app.clone();
            searching.spawn(async move { answer(&app, request).await.unwrap_or_else(complain) });
        }
    }
}

fn takes_strokes(app: &App) -> bool {
    app.architecture.history().is_some()
}

/// `None` for a message of the WebSocket's own, such as a ping.
fn read(message: Message, app: &App) -> Result<Option<Request>, ApiError> {
    let (sequence, k, steering, query) = match (message, takes_strokes(app)) {
        (Message::Binary(bytes), false) => {
            let FrameRequest {
                sequence,
                k,
                frame,
                steering,
            } = FrameRequest::from_bytes(&bytes, app.architecture.frame())?;
            (sequence, k, steering, Query::Frame(frame))
        }
        (Message::Text(text), true) => {
            let StrokesRequest { sequence, search } =
                block_in_place(|| StrokesRequest::from_json(&text))?;
            (
                sequence,
                search.k,
                search.steering,
                Query::Strokes(search.drawing),
            )
        }
        (Message::Text(_), false) => {
            let advice = "the stream takes binary frames; send JSON drawings to /api/v1/search";
            return Err(refusal("not_a_frame", advice));
        }
        (Message::Binary(_), true) => {
            let advice = "this model needs a drawing's history; send its strokes as JSON text";
            return Err(refusal("needs_strokes", advice));
        }
        _ => return Ok(None),
    };
    Ok(Some(Request {
        sequence,
        k,
        steering,
        query,
    }))
}

async fn answer(
    app: &App,
    Request {
        sequence,
        k,
        steering,
        query,
    }: Request,
) -> Result<ServerMessage, ApiError> {
    let gallery = app.gallery()?;
    let judged = gallery.judged(&steering)?;
    let replay = match query {
        Query::Frame(frame) => frame.into(),
        Query::Strokes(drawing) => {
            block_in_place(|| Replay::of_drawing(&drawing, &app.architecture))
        }
    };
    let (SearchResponse { embedding, matches }, timings) =
        gallery.search(replay, &judged, k).await?;
    Ok(ServerMessage::Answer(Answer {
        sequence,
        embedding,
        matches,
        timings,
    }))
}

fn announce(readiness: &Readiness) -> ServerMessage {
    match *readiness {
        Readiness::Indexing { done, total } => ServerMessage::Indexing { done, total },
        Readiness::Ready(ref gallery) => ServerMessage::Gallery(gallery.summary()),
    }
}

fn complain(error: ApiError) -> ServerMessage {
    ServerMessage::Error(error.body)
}

fn refusal(code: &str, message: &str) -> ApiError {
    ApiError::new(StatusCode::BAD_REQUEST, code, message)
}

async fn send(socket: &mut WebSocket, message: ServerMessage) -> Result<()> {
    Ok(socket
        .send(Message::text(serde_json::to_string(&message)?))
        .await?)
}
