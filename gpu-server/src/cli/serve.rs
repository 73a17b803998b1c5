use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use axum::Router;
use axum::serve::ListenerExt;
use tokio::sync::{oneshot, watch};

use super::options::{Inference, within};
use crate::data::sample::GALLERY_SIZE;
use crate::gallery::{Gallery, Source, Thumbnails};
use crate::http::{self, App, OwnHosts, Readiness};
use crate::terminal::note;

#[derive(clap::Args)]
pub struct Args {
    /// The folder to search, with its subfolders [default: a sample of generated portraits]
    #[arg(env = "SKETCHLESS_PHOTOS")]
    photos: Option<PathBuf>,
    /// The address to listen on. Beyond loopback, anyone who can reach it can see the photos
    #[arg(long, env = "SKETCHLESS_HOST", default_value = "127.0.0.1")]
    host: String,
    /// The port to listen on; 0 takes any free one
    #[arg(long, env = "SKETCHLESS_PORT", default_value_t = 7470)]
    port: u16,
    /// The folder for the server's own files [default: `sketchless` in the user's data folder]
    #[arg(long, env = "SKETCHLESS_DATA", value_name = "DIR")]
    data: Option<PathBuf>,
    /// How many portraits the sample has
    #[arg(long, env = "SKETCHLESS_SAMPLE_SIZE", value_name = "N", default_value_t = GALLERY_SIZE, value_parser = within(1, 1_000_000))]
    sample_size: usize,
    #[command(flatten)]
    inference: Inference,
}

pub fn run(args: Args) -> Result<()> {
    let source = args
        .photos
        .as_deref()
        .map_or(Ok(Source::Sample(args.sample_size)), Source::folder)?;
    let listener = listen(&args.host, args.port)?;
    let address = listener.local_addr()?;
    let data = args
        .data
        .or_else(|| Some(dirs::data_local_dir()?.join("sketchless")))
        .context("this user has no data folder; name one with --data")?;
    let thumbnails = Thumbnails::within(&data)?;
    let model = args.inference.open_model()?;

    if args.photos.is_none() {
        note(
            "Serving a sample of generated portraits. For your own photos: sketchless serve FOLDER",
        );
    }
    let hosts = OwnHosts {
        name: args.host,
        on_loopback: address.ip().is_loopback(),
    };
    if !hosts.on_loopback {
        note(format!(
            "Listening on {address}: anyone who can reach it can search and see these photos."
        ));
    }
    super::print(format!("Draw at {}", link(address)))?;

    let total = source.count();
    let (announce, readiness) = watch::channel(Readiness::Indexing { done: 0, total });
    let router = http::router(App::new(&model, readiness), hosts);
    serve_while(listener, router, move || {
        let engine = args.inference.start_engine(model)?;
        let on_progress = |done| drop(announce.send_replace(Readiness::Indexing { done, total }));
        let gallery = Gallery::index(&source, &engine, thumbnails, on_progress)?;
        note(format!("Ready, with {} photos.", gallery.summary().photos));
        announce.send_replace(Readiness::Ready(Arc::new(gallery)));
        Ok(())
    })
}

/// Serves during `prepare` and after it, unless it fails.
fn serve_while(
    listener: TcpListener,
    router: Router,
    prepare: impl FnOnce() -> Result<()> + Send + 'static,
) -> Result<()> {
    let (finish, finished) = oneshot::channel();
    std::thread::spawn(move || finish.send(prepare()));
    tokio::runtime::Runtime::new()?.block_on(async {
        // Answers are small and awaited, so Nagle's algorithm would only delay them.
        let listener = tokio::net::TcpListener::from_std(listener)?
            .tap_io(|socket| drop(socket.set_nodelay(true)));
        let prepared = async { finished.await.context("indexing crashed")? };
        tokio::try_join!(prepared, async { Ok(axum::serve(listener, router).await?) }).map(drop)
    })
}

fn listen(host: &str, port: u16) -> Result<TcpListener> {
    let listener = match TcpListener::bind((host, port)) {
        Err(error) if error.kind() == std::io::ErrorKind::AddrInUse => {
            bail!("port {port} is already in use on {host}; choose another with --port")
        }
        bound => bound.with_context(|| format!("cannot listen on {host}, port {port}"))?,
    };
    listener.set_nonblocking(true)?;
    Ok(listener)
}

fn link(address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        format!("http://localhost:{}/", address.port())
    } else {
        format!("http://{address}/")
    }
}
