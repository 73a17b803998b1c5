//! The WebSocket: frames in, embeddings and matches out.

use anyhow::Result;
use axum::extract::State;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::response::Response;
use sketchless_shared::protocol::{self, Answer, FrameRequest, SearchResponse, ServerMessage};
use tokio::task::JoinSet;

use super::{ApiError, App, Readiness};

const MAX_MESSAGE_BYTES: usize = 1 << 20;

pub async fn open(
    State(app): State<App>,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response, ApiError> {
    let upgrade = upgrade?
        .max_message_size(MAX_MESSAGE_BYTES)
        .max_frame_size(MAX_MESSAGE_BYTES);
    Ok(upgrade.on_upgrade(async |socket| {
        // A socket that fails has nobody left to tell.
        let _ = converse(socket, app).await;
    }))
}

async fn converse(mut socket: WebSocket, app: App) -> Result<()> {
    let format = app.format;
    send(
        &mut socket,
        ServerMessage::Hello {
            protocol: protocol::VERSION,
            frame: format,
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
                Some(Ok(Message::Binary(bytes))) => match FrameRequest::from_bytes(&bytes, format) {
                    Ok(request) => {
                        waiting = Some(request);
                        None
                    }
                    Err(error) => Some(complain(error.into())),
                },
                Some(Ok(Message::Text(_))) => Some(refuse("not_a_frame", "the stream takes binary frames; send JSON drawings to /api/v1/search".into())),
                Some(Ok(_)) => None,
                Some(Err(error)) => {
                    let message = format!("the frame cannot be read, and the stream will close: {error}");
                    return send(&mut socket, refuse("unreadable_frame", message)).await;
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

async fn answer(
    app: &App,
    FrameRequest { sequence, k, frame }: FrameRequest,
) -> Result<ServerMessage, ApiError> {
    let (SearchResponse { embedding, matches }, timings) = app.gallery()?.search(frame, k).await?;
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

fn refuse(code: &str, message: String) -> ServerMessage {
    complain(ApiError::new(StatusCode::BAD_REQUEST, code, message))
}

async fn send(socket: &mut WebSocket, message: ServerMessage) -> Result<()> {
    Ok(socket
        .send(Message::text(serde_json::to_string(&message)?))
        .await?)
}
