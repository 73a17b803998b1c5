# shellcheck shell=bash
# Sourced by the other scripts. Finds or installs what they need, and prints only to stderr.

root=$(CDPATH='' cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/sketchless

# Outside the checkout, so that Burn is built once for all clones.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$cache/target}
[[ $CARGO_TARGET_DIR == /* ]] || CARGO_TARGET_DIR=$PWD/$CARGO_TARGET_DIR

wasm=wasm32-unknown-unknown
oldest_rust=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$root/Cargo.toml")
conda_rust=1.96.0

say() { printf '%s\n' "$*" >&2; }
fail() { say "error: $*" && exit 1; }
have() { command -v "$1" >/dev/null; }

rust_is_recent() {
  local minor
  minor=$(rustc --version 2>/dev/null | cut -d. -f2) && ((minor >= ${oldest_rust#1.}))
}

rust_is_ready() {
  have cargo && rust_is_recent && [[ -d $(rustc --print target-libdir --target $wasm) ]]
}

# Prefers the user's own Rust. conda-forge's serves where rustup is absent or cannot download.
ensure_rust() {
  rust_is_ready && return
  local private=$cache/rust-$conda_rust
  if [[ ! -d $private ]] && have rustup && rust_is_recent; then
    say "Installing the Rust target $wasm."
    rustup target add $wasm >&2 && return
  fi
  PATH=$private/bin:$PATH
  rust_is_ready && return
  have micromamba ||
    fail "sketchless needs Rust $oldest_rust or later with the target $wasm." \
      "Install or update it with rustup (https://rustup.rs), and run this again."
  say "Installing Rust $conda_rust with the target $wasm into $private."
  micromamba create --yes --quiet --prefix "$private" --channel conda-forge \
    "rust=$conda_rust" "rust-std-$wasm=$conda_rust" >&2
  hash -r
}

# Cargo judges by file times, so it would take another clone's newer build for this one's.
forget_other_checkout() {
  local marker=$CARGO_TARGET_DIR/checkout
  local own=(--quiet) name
  while read -r name; do own+=(--package "$name"); done < <(grep -o '^name = "sketchless[^"]*' Cargo.lock | cut -d'"' -f2)
  if [[ -f $marker && $(<"$marker") != "$root" ]]; then
    cargo clean "${own[@]}"
    cargo clean "${own[@]}" --release
    cargo clean "${own[@]}" --target $wasm
    cargo clean "${own[@]}" --target $wasm --profile wasm --target-dir "$CARGO_TARGET_DIR/wasm-client"
  fi
  mkdir -p "$CARGO_TARGET_DIR"
  # Cargo tags only the folders that it makes itself. Backup tools skip a tagged one.
  [[ -f $CARGO_TARGET_DIR/CACHEDIR.TAG ]] ||
    echo 'Signature: 8a477f597d28d172789f06886806bc55' >"$CARGO_TARGET_DIR/CACHEDIR.TAG"
  printf '%s\n' "$root" >"$marker"
}

# Call from the checkout's root.
prepare_build() {
  ensure_rust
  have cc || fail "sketchless needs a C compiler. On Debian or Ubuntu: apt install build-essential"
  forget_other_checkout
}
