//! InceptionV3's ImageNet weights, from the Hugging Face hub or from a folder.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ureq::tls::{RootCerts, TlsConfig};

use crate::terminal::note;

const REPOSITORY: &str = "timm/inception_v3.tv_in1k";
const FILE: &str = "model.safetensors";
const BYTES: u64 = 95_533_832;
const BLAKE3: &str = "7a9aa512aad6972748e00a39403a38c61c9247ec1b1631090995e99ed938ba73";

/// Reads `local`, which is the file or its folder. Without one, downloads it once into the cache.
pub fn inception_weights(local: Option<&Path>) -> Result<Vec<u8>> {
    if let Some(local) = local {
        let file = if local.is_dir() {
            &local.join(FILE)
        } else {
            local
        };
        return fs::read(file).with_context(|| {
            format!(
                "cannot read {}; --inception takes the {FILE} of {REPOSITORY}, or its folder",
                file.display()
            )
        });
    }
    let folder = dirs::cache_dir()
        .context("this user has no cache folder; give the weights with --inception")?
        .join("sketchless");
    let cached = folder.join("inception_v3.tv_in1k.safetensors");
    if let Some(weights) = fs::read(&cached)
        .ok()
        .filter(|weights| is_expected(weights))
    {
        return Ok(weights);
    }
    let hub = std::env::var("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
    let url = format!(
        "{}/{REPOSITORY}/resolve/main/{FILE}",
        hub.trim_end_matches('/')
    );
    note(format!(
        "Downloading {REPOSITORY} (96 MB) into {}.",
        folder.display()
    ));
    let weights = download(&url).with_context(|| {
        format!(
            "cannot fetch InceptionV3's weights. Download {FILE} from https://huggingface.co/{REPOSITORY} \
             on any machine and give it with --inception, or set HF_ENDPOINT to a mirror"
        )
    })?;
    // Under a name of its own first, since two runs may be downloading at once.
    let keep = || {
        fs::create_dir_all(&folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&folder)?;
        file.write_all(&weights)?;
        anyhow::Ok(file.persist(&cached)?)
    };
    keep().with_context(|| format!("cannot write {}", cached.display()))?;
    Ok(weights)
}

fn download(url: &str) -> Result<Vec<u8>> {
    let provider = rustls::crypto::aws_lc_rs::default_provider();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(provider));
    let agent = ureq::config::Config::builder()
        .tls_config(tls.build())
        .timeout_connect(Some(Duration::from_secs(30)))
        .timeout_global(Some(Duration::from_secs(3600)))
        .build()
        .new_agent();
    let body = agent.get(url).call()?.into_body();
    let weights = body.into_with_config().limit(BYTES + 1).read_to_vec()?;
    ensure!(is_expected(&weights), "what came is not the published file");
    Ok(weights)
}

fn is_expected(weights: &[u8]) -> bool {
    blake3::hash(weights).to_hex().as_str() == BLAKE3
}

#[cfg(test)]
mod tests {
    use burn::tensor::Device;
    use sketchless_shared::model::{Inception, PhotoPixels, Picture, read_rows};

    /// The expected sums are those of `forward_features` in timm 1.0.32, 1,024 channels at a time.
    #[test]
    fn the_hubs_weights_give_timms_features() {
        let expected = [
            1461.144, 1015.759, 1331.154, 1006.449, 1405.577, 966.217, 1317.554, 964.152,
        ];
        let shade =
            |x: usize, y: usize, channel: usize| (x * x + 3 * y * (channel + 1) + x * y / 4) as u8;
        let pixels = (0..107 * 107 * 3).map(|at| shade(at / 3 % 107, at / 3 / 107, at % 3));
        let (photo, device) = (PhotoPixels(pixels.collect()), Device::flex());
        let inception =
            Inception::from_timm(super::inception_weights(None).unwrap(), &device).unwrap();
        let maps = inception.forward(&[Picture::Photo(&photo)], &device);
        let halves = read_rows(maps.rows.reshape([8, 1024])).unwrap();
        for (half, expected) in halves.iter().zip(expected) {
            let found: f32 = half.iter().sum();
            assert!((found - expected).abs() < 0.02, "{found} for {expected}");
        }
    }
}
