//! Accepts connections, and ends them in good order.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::Router;
use axum::http::{Request, Uri};
use hyper::body::Incoming;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutStream;
use tokio_rustls::TlsAcceptor;
use tower::ServiceExt;

use super::app::App;
use super::connection_limit::Connection;
use super::routes;

const HANDSHAKE_TIME: Duration = Duration::from_secs(20);
const BETWEEN_REQUESTS: Duration = Duration::from_secs(75);
const GRACE: Duration = Duration::from_secs(10);
const MOST_HEADER_BYTES: usize = 64 << 10;

/// Serves until `stop` resolves, and then lets the requests under way finish.
pub async fn serve(
    listener: std::net::TcpListener,
    tls: Option<TlsAcceptor>,
    app: App,
    stop: impl Future<Output = Result<()>>,
) -> Result<()> {
    listener.set_nonblocking(true)?;
    let outcome = tokio::select! {
        outcome = stop => outcome,
        () = accept(TcpListener::from_std(listener)?, tls, app.clone()) => Ok(()),
    };
    app.stopping.send_replace(true);
    let all_closed = async {
        while app.connections.count() > 0 {
            sleep(Duration::from_millis(10)).await;
        }
    };
    let _ = timeout(GRACE, all_closed).await;
    outcome
}

async fn accept(listener: TcpListener, tls: Option<TlsAcceptor>, app: App) {
    let router = routes::router(app.clone());
    loop {
        let warn = |error| tracing::warn!("Cannot accept a connection: {error}");
        let Ok((socket, address)) = listener.accept().await.map_err(warn) else {
            sleep(Duration::from_secs(1)).await;
            continue;
        };
        let peer = app.connections.open(address.ip().to_canonical());
        let (tls, router, app) = (tls.clone(), router.clone(), app.clone());
        tokio::spawn(async move {
            tokio::select! {
                () = handshake(socket, tls, peer.clone(), router, app) => {}
                () = peer.evicted() => {}
            }
        });
    }
}

async fn handshake(
    socket: TcpStream,
    tls: Option<TlsAcceptor>,
    peer: Arc<Connection>,
    router: Router,
    app: App,
) {
    // Answers are small and awaited, so Nagle's algorithm would only delay them.
    let _ = socket.set_nodelay(true);
    let mut socket = TimeoutStream::new(socket);
    socket.set_write_timeout(Some(app.limits.idle));
    let socket = Box::pin(socket);
    let Some(tls) = tls else {
        return answer_requests(socket, peer, router, app).await;
    };
    if let Ok(Ok(socket)) = timeout(HANDSHAKE_TIME, tls.accept(socket)).await {
        answer_requests(socket, peer, router, app).await;
    }
}

async fn answer_requests(
    socket: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    peer: Arc<Connection>,
    router: Router,
    app: App,
) {
    let public_url = app.policy.public_url.as_ref();
    let prefix = public_url.map(|url| url.prefix.clone()).unwrap_or_default();
    let service = hyper::service::service_fn(move |mut request: Request<Incoming>| {
        request.extensions_mut().insert(peer.clone());
        if let Some(uri) = strip_prefix(&prefix, request.uri()) {
            *request.uri_mut() = uri;
        }
        let (in_use, answering) = (peer.in_use(), router.clone().oneshot(request));
        async move {
            let _in_use = in_use;
            answering.await
        }
    });
    let connection = hyper::server::conn::http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(app.limits.idle.min(BETWEEN_REQUESTS))
        .max_buf_size(MOST_HEADER_BYTES)
        .serve_connection(TokioIo::new(socket), service)
        .with_upgrades();
    let (mut connection, mut stopping) = (std::pin::pin!(connection), app.stopping.subscribe());
    tokio::select! {
        _ = connection.as_mut() => return,
        _ = stopping.wait_for(|&is_stopping| is_stopping) => connection.as_mut().graceful_shutdown(),
    }
    let _ = connection.await;
}

/// Some proxies take a sub-path off and some leave it on.
fn strip_prefix(prefix: &str, uri: &Uri) -> Option<Uri> {
    let rest = uri.path_and_query()?.as_str().strip_prefix(prefix)?;
    (!prefix.is_empty() && rest.starts_with('/')).then(|| rest.parse().ok())?
}
