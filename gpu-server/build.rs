//! Builds the wasm client, the workers of a lesson and of the maker, and their JavaScript glue into `OUT_DIR`, for the binary to embed.

use std::env;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;

const TARGET: &str = "wasm32-unknown-unknown";
const PACKAGES: [&str; 3] = ["client", "search-worker", "maker-worker"];

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() {
    for input in [
        "../wasm-client",
        "../shared/core",
        "../shared/encoders",
        "../shared/faces",
        "../shared/kernel",
        "../shared/lesson",
        "../shared/lines",
        "../Cargo.toml",
        "../Cargo.lock",
    ] {
        println!("cargo::rerun-if-changed={input}");
    }
    // The macro that embeds this folder does not notice a new file in it.
    println!("cargo::rerun-if-changed=../www/public");
    if let Err(error) = build_client() {
        println!("cargo::error={error}");
    }
}

fn build_client() -> Result<()> {
    require_target()?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    // OUT_DIR is PROFILE/build/PACKAGE/out. The outer build holds the lock on PROFILE, so the
    // client is built beside it, where all profiles share the result.
    let target_dir = out
        .ancestors()
        .nth(4)
        .ok_or("OUT_DIR is too shallow")?
        .join("wasm-client");
    compile(&target_dir)?;
    for name in PACKAGES {
        let file = format!("wasm/sketchless_{}.wasm", name.replace('-', "_"));
        wasm_bindgen_cli_support::Bindgen::new()
            .input_path(target_dir.join(TARGET).join(file))
            .out_name(name)
            .web(true)?
            .typescript(true)
            .omit_default_module_path(false)
            .remove_name_section(true)
            .generate(&out)?;
    }
    Ok(())
}

fn require_target() -> Result<()> {
    let libraries = Command::new(env::var("RUSTC")?)
        .args(["--print", "target-libdir", "--target", TARGET])
        .output()?;
    if Path::new(String::from_utf8(libraries.stdout)?.trim()).is_dir() {
        return Ok(());
    }
    Err(format!("the browser client needs the Rust target {TARGET}, which is not installed. Run `rustup target add {TARGET}`, or use scripts/run, which installs it.").into())
}

fn compile(target_dir: &Path) -> Result<()> {
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo
        .args([
            "build",
            "--locked",
            "--profile",
            "wasm",
            "--target",
            TARGET,
            "--target-dir",
        ])
        .arg(target_dir)
        .args(PACKAGES.map(|name| format!("--package=sketchless-{name}")))
        // This also keeps what the outer build was told about the host from reaching the wasm.
        .env("CARGO_ENCODED_RUSTFLAGS", "-Ctarget-feature=+simd128")
        .env("CARGO_BUILD_BUILD_DIR", target_dir)
        .env_remove("RUSTC_WORKSPACE_WRAPPER");
    for (name, _) in env::vars_os() {
        if name.to_str().is_some_and(|name| {
            name.starts_with("CARGO_FEATURE_") || name.starts_with("CARGO_CFG_")
        }) {
            cargo.env_remove(name);
        }
    }
    if cargo.status()?.success() {
        Ok(())
    } else {
        // A panic, because cargo shows a build script's stderr only when the script fails.
        panic!("the wasm client did not compile")
    }
}
