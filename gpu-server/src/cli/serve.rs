use std::io::IsTerminal;
use std::net::{IpAddr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::builder::BoolishValueParser;
use sketchless_engine::device;
use sketchless_pictures::photo::Listing;
use sketchless_portraits::{GALLERY_SEED, GALLERY_SIZE, SamplePortrait};
use sketchless_service::{
    DataFolder, GalleryRow, Key, KeyOptions, PhotoSource, SampleGallery, Service,
};
use tokio::sync::oneshot;
use tracing::subscriber::set_global_default;
use tracing::{info, warn};

use super::browser;
use super::options::{Data, Inference, Listening, Until, print, within};
use crate::http::{self, AppState, Origin, Policy, PublicUrl};

const SHORTEST_ADMIN_KEY: usize = 16;
/// The store, the photos being read and the connections that are being turned away need some too.
const SPARE_FILES: usize = 512;
pub const SAMPLE: SampleGallery = SampleGallery {
    name: SamplePortrait::name,
    photo: |index| SamplePortrait::new(GALLERY_SEED, index).photo(),
};

#[derive(clap::Args)]
pub struct Args {
    /// The folder to search, with its subfolders [default: a sample of generated portraits]
    #[arg(env = "SKETCHLESS_PHOTOS")]
    photos: Option<PathBuf>,
    #[command(flatten)]
    listening: Listening,
    #[command(flatten)]
    data: Data,
    /// How many portraits the sample has
    #[arg(long, env = "SKETCHLESS_SAMPLE_SIZE", value_name = "N", default_value_t = GALLERY_SIZE, value_parser = within(1, 1_000_000))]
    sample_size: usize,
    #[command(flatten)]
    inference: Inference,
    /// A site that may embed the canvas, such as https://school.example. Repeat it, or use commas
    #[arg(long, env = "SKETCHLESS_ALLOW_ORIGIN", value_name = "SITE")]
    #[arg(value_delimiter = ',')]
    allow_origin: Vec<Origin>,
    /// Where people reach the server, behind a proxy or by a name
    #[arg(long, env = "SKETCHLESS_PUBLIC_URL", value_name = "URL")]
    public_url: Option<PublicUrl>,
    /// The key for administration [default: the one in admin.key in the data folder, made if need be]
    #[arg(long, env = "SKETCHLESS_ADMIN_KEY", value_name = "KEY")]
    #[arg(hide_env_values = true)]
    admin_key: Option<String>,
    /// Serve HTTPS with this certificate chain, in PEM form
    #[arg(long, env = "SKETCHLESS_TLS_CERT", value_name = "FILE")]
    #[arg(requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The certificate's private key, in PEM form
    #[arg(long, env = "SKETCHLESS_TLS_KEY", value_name = "FILE")]
    #[arg(requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Print no link, where stdout goes to a log that must hold no key
    #[arg(long, env = "SKETCHLESS_NO_LINK", value_parser = BoolishValueParser::new())]
    no_link: bool,
    /// Do not open the link in a browser
    #[arg(long, env = "SKETCHLESS_NO_OPEN", value_parser = BoolishValueParser::new())]
    no_open: bool,
    /// Show the names of files to whoever has the printed link
    #[arg(long, env = "SKETCHLESS_NAMES", value_parser = BoolishValueParser::new())]
    names: bool,
    #[command(flatten)]
    until: Until,
    /// How many connections may be open at once. A tablet takes up to seven
    #[arg(long, env = "SKETCHLESS_MAX_CONNECTIONS", value_name = "N", default_value_t = 4096, value_parser = within(1, 1_000_000))]
    max_connections: usize,
    /// How long a connection may send nothing, or read nothing
    #[arg(long, env = "SKETCHLESS_IDLE_SECONDS", value_name = "N", default_value_t = 600, value_parser = within(3, 86_400))]
    idle_seconds: usize,
    /// How the log on stderr is written
    #[arg(long, env = "SKETCHLESS_LOG_FORMAT", default_value = "text")]
    log_format: LogFormat,
    /// error, warn, info, or debug for a line on each request
    #[arg(long, env = "SKETCHLESS_LOG_LEVEL", value_name = "LEVEL")]
    #[arg(default_value = "info")]
    log_level: tracing::Level,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

pub fn run(args: Args) -> Result<()> {
    let data = args.data.folder()?;
    let source = args.source(&data)?;
    let tls = args.tls_cert.as_deref().zip(args.tls_key.as_deref());
    let tls = tls
        .map(|(certificate, key)| http::tls_acceptor(certificate, key))
        .transpose()?;
    let listener = listen(&args.listening)?;
    let model = args.inference.open_model()?;
    let _lock = data.lock_for_serving()?;
    let policy = args.policy(listener.local_addr()?, &data)?;
    args.start_log()?;
    let service = Arc::new(Service::open(data, model)?);
    let gallery = service.serve(&source)?;
    info!("Listening on {}.", listener.local_addr()?);
    let names_a_model = args.inference.model.is_some() || args.inference.compute.framing.is_some();
    if names_a_model && service.prefer_own_model(&gallery)? {
        info!(
            "The model that was given replaces the one that was trained here. The admin page can roll that back."
        );
    }
    let on_loopback = listener.local_addr()?.ip().is_loopback();
    let link = args.print_link(&service, &gallery, &policy, on_loopback)?;
    let opens = link.filter(|_| !args.no_open && browser::has_person_at_desktop());
    let _page = opens.map(|link| {
        browser::open(&link).inspect_err(|error| warn!("Cannot open a browser: {error:#}"))
    });

    let idle = Duration::from_secs(args.idle_seconds as u64);
    let connections = most_connections(args.max_connections);
    let app = AppState::new(service.clone(), gallery.id, policy, connections, idle)?;
    let (fail, failed) = oneshot::channel();
    let (indexed, trained) = (service.clone(), service.clone());
    let device = args.inference.compute.device;
    std::thread::Builder::new()
        .name("trainer".into())
        .spawn(move || trained.supervise_training(device))?;
    std::thread::Builder::new()
        .name("indexer".into())
        .spawn(move || {
            let device = device::choose(device);
            fail.send(device.and_then(|device| indexed.run_indexer(device, SAMPLE)))
        })?;
    let stop = async {
        tokio::select! {
            failure = failed => failure.context("indexing crashed")?.map(drop),
            signal = stop_signal() => signal.inspect(|()| info!("Stopping.")),
        }
    };
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(http::serve(listener, tls, app, stop));
    runtime.shutdown_background();
    // A checkpoint leaves the whole store in one file. If the disk is full, the next start does it.
    let _ = service.checkpoint();
    outcome
}

impl Args {
    fn source(&self, data: &DataFolder) -> Result<PhotoSource> {
        let Some(photos) = &self.photos else {
            return Ok(PhotoSource::Sample(self.sample_size));
        };
        let folder = data.photo_folder(photos)?;
        ensure!(
            Listing::has_any(&folder),
            "the photo folder {} holds no photos",
            photos.display()
        );
        Ok(PhotoSource::Folder(folder))
    }

    fn policy(&self, address: SocketAddr, data: &DataFolder) -> Result<Policy> {
        let given_key = self.admin_key.clone();
        let admin_key = given_key.map_or_else(|| data.admin_key(), Ok)?;
        ensure!(
            admin_key.len() >= SHORTEST_ADMIN_KEY
                && admin_key.chars().all(|c| c.is_ascii_graphic()),
            "the admin key must have at least {SHORTEST_ADMIN_KEY} ASCII characters, and no spaces"
        );
        let has_tls = self.tls_cert.is_some();
        let scheme = if has_tls { "https" } else { "http" };
        let host = &self.listening.host;
        let is_named = host.parse::<IpAddr>().is_err() && !address.ip().is_loopback();
        Ok(Policy {
            public_url: self.public_url.clone(),
            address: match &self.public_url {
                Some(url) => url.to_string(),
                None if is_named => format!("{scheme}://{host}:{}/", address.port()),
                None => format!("{scheme}://{}/", reachable(address)),
            },
            allowed_origins: self.allow_origin.clone(),
            admin_key,
        })
    }

    fn start_log(&self) -> Result<()> {
        let log = tracing_subscriber::fmt()
            .with_writer(std::io::stderr)
            .with_ansi(false)
            .with_max_level(self.log_level);
        // A closed stderr is no reason to stop serving.
        let log = log.with_target(false).log_internal_errors(false);
        // `init` would also take in the libraries' own logs, which may hold an address with a key.
        Ok(match self.log_format {
            LogFormat::Text => set_global_default(log.finish()),
            LogFormat::Json => set_global_default(log.json().flatten_event(true).finish()),
        }?)
    }

    /// Returns the link, if one was printed.
    fn print_link(
        &self,
        service: &Service,
        gallery: &GalleryRow,
        policy: &Policy,
        on_loopback: bool,
    ) -> Result<Option<String>> {
        if self.photos.is_none() {
            info!(
                "Serving a sample of generated portraits. For your own photos: sketchless serve FOLDER"
            );
        }
        let key_file = service.data.admin_key_path().display().to_string();
        let key = (self.admin_key.as_ref()).map_or(key_file.as_str(), |_| "--admin-key");
        let address = &policy.address;
        info!("Manage galleries at {address}admin, with the key from {key}");
        if !on_loopback && policy.address.starts_with("http:") {
            warn!(
                "This is plain HTTP: whoever can listen on the network sees the photos and keys that cross it."
            );
        }
        let until = self.until.until.clone();
        if let Some(until) = &until
            && service.end_links(gallery, until)?
        {
            warn!(
                "The link ended on {until}. For a new one, start with a later --until, or with none."
            );
            return Ok(None);
        }
        if self.no_link {
            return Ok(None);
        }
        let names = self.names;
        let key = service.link_key(gallery, &KeyOptions { names, until })?;
        let is_earlier = |other: &Key| other.is_working_link() && other.id != key.id;
        if service.keys(gallery)?.iter().any(is_earlier) {
            warn!(
                "A link that was printed earlier still works, on other terms. The admin page can revoke it."
            );
        }
        let link = http::link(&policy.address, gallery, &key)?;
        print(format!("Draw at {link}"))?;
        // No tablet can reach a link on loopback.
        if !on_loopback || policy.public_url.is_some() {
            print(http::qr_code(&link, std::io::stdout().is_terminal())?)?;
        }
        Ok(Some(link))
    }
}

pub fn listen(Listening { host, port }: &Listening) -> Result<TcpListener> {
    match TcpListener::bind((host.as_str(), *port)) {
        Err(error) if error.kind() == std::io::ErrorKind::AddrInUse => {
            bail!("port {port} is already in use on {host}; choose another with --port")
        }
        bound => bound.with_context(|| {
            format!("cannot listen on {host}, port {port}; choose others with --host and --port")
        }),
    }
}

/// Replaces 0.0.0.0 or :: with this machine's address on a real network, not a container's or a
/// VPN's.
fn reachable(mut address: SocketAddr) -> SocketAddr {
    const VIRTUAL: [&str; 9] = [
        "docker",
        "br-",
        "veth",
        "virbr",
        "vmnet",
        "vEthernet",
        "tun",
        "utun",
        "tailscale",
    ];
    if address.ip().is_unspecified() {
        let mut interfaces = if_addrs::get_if_addrs().unwrap_or_default();
        interfaces.retain(|it| (it.ip().is_ipv4() || address.is_ipv6()) && !it.is_link_local());
        let is_virtual = |name: &str| VIRTUAL.iter().any(|prefix| name.starts_with(prefix));
        let best = (interfaces.iter()).min_by_key(|it| {
            let (is_down, is_ipv6) = (!it.is_oper_up(), it.ip().is_ipv6());
            (it.is_loopback(), is_down, is_virtual(&it.name), is_ipv6)
        });
        address.set_ip(best.map_or([127, 0, 0, 1].into(), |interface| interface.ip()));
    }
    address
}

fn most_connections(wanted: usize) -> usize {
    let files = rlimit::increase_nofile_limit((wanted + SPARE_FILES) as u64)
        .map_or(usize::MAX, |files| files as usize);
    let most = files.saturating_sub(SPARE_FILES).max(files / 2).min(wanted);
    if most < wanted {
        warn!("The system allows {files} open files, so at most {most} connections are taken.");
    }
    most
}

async fn stop_signal() -> Result<()> {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let mut terminate = signal(SignalKind::terminate())?;
        tokio::select! {
            _ = terminate.recv() => Ok(()),
            interrupted = tokio::signal::ctrl_c() => Ok(interrupted?),
        }
    }
    #[cfg(not(unix))]
    Ok(tokio::signal::ctrl_c().await?)
}
