use anyhow::{Result, anyhow};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use subtle::ConstantTimeEq;

/// 144 random bits. It begins with a letter, so that a command never takes it for an option.
pub fn new_secret() -> Result<String> {
    let mut bytes = [0; 18];
    getrandom::fill(&mut bytes)
        .map_err(|error| anyhow!("the system gave no randomness: {error}"))?;
    Ok(format!("k{}", URL_SAFE_NO_PAD.encode(bytes)))
}

/// Compares hashes in constant time, so that the time taken gives away not even a length.
pub fn is_same_secret(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|secret| *blake3::hash(secret.as_bytes()).as_bytes());
    a.ct_eq(&b).into()
}
