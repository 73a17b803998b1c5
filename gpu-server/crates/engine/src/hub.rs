//! InceptionV3's ImageNet weights, from the Hugging Face hub or from a folder.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use hf_hub::HFClientSync;
use sketchless_terminal::note;

const REPOSITORY: &str = "timm/inception_v3.tv_in1k";
const COMMIT: &str = "393d84cc85c467d8fbc0dc81a65c04e87a32572c";
const FILE: &str = "model.safetensors";
const BLAKE3: &str = "7a9aa512aad6972748e00a39403a38c61c9247ec1b1631090995e99ed938ba73";

/// Reads the weights from `local`, a file or its folder, or else downloads them into the cache.
pub fn inception_weights(local: Option<&Path>) -> Result<Vec<u8>> {
    if let Some(local) = local {
        let in_folder = local.join(FILE);
        let file = if local.is_dir() { &in_folder } else { local };
        let advice = format!("--inception takes the {FILE} of {REPOSITORY}, or its folder");
        return fs::read(file).with_context(|| format!("cannot read {}; {advice}", file.display()));
    }
    from_hub().with_context(|| {
        format!(
            "cannot fetch InceptionV3's weights. Download {FILE} from https://huggingface.co/{REPOSITORY} \
             on any machine and give it with --inception, or set HF_ENDPOINT to a mirror"
        )
    })
}

fn from_hub() -> Result<Vec<u8>> {
    let (client, (owner, name)) = (HFClientSync::new()?, hf_hub::split_id(REPOSITORY));
    let repository = client.model(owner, name);
    let request = || repository.download_file().filename(FILE).revision(COMMIT);
    // The library does not read this variable itself. These are the values that Python's takes.
    let offline = std::env::var("HF_HUB_OFFLINE").unwrap_or_default();
    let is_offline = ["1", "on", "true", "yes"].contains(&&*offline.to_lowercase());
    let path = match request().local_files_only(true).send() {
        Ok(cached) => cached,
        Err(_) if is_offline => bail!("they are not in the cache, and HF_HUB_OFFLINE is set"),
        Err(_) => {
            note(format!("Downloading {REPOSITORY} (96 MB)."));
            request().send()?
        }
    };
    let weights = fs::read(&path)?;
    if blake3::hash(&weights).to_hex().as_str() != BLAKE3 {
        // The cache's entry is a link, and the next run would use the file behind it again.
        fs::remove_file(path.canonicalize()?)?;
        let _ = fs::remove_file(path);
        bail!("what came is not the published file, so it has been removed from the cache");
    }
    Ok(weights)
}

#[cfg(test)]
mod tests {
    use sketchless_core::drawing::Drawing;
    use sketchless_core::model_input::{History, InputFormat, ModelInput, PhotoPixels, SketchForm};
    use sketchless_core::prepass::FrameFormat;
    use sketchless_model::papers::{Backbone, CachedBackbone, Inception, Picture, SequenceHead};
    use sketchless_model::{FeatureCache, read_rows};

    use burn::tensor::Device;

    fn pretrained() -> Inception {
        Inception::from_timm(super::inception_weights(None).unwrap(), &Device::flex()).unwrap()
    }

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
        let maps = pretrained().forward(&[Picture::Photo(&photo)], &device);
        let halves = read_rows(maps.rows.reshape([8, 1024])).unwrap();
        for (half, expected) in halves.iter().zip(expected) {
            let found: f32 = half.iter().sum();
            assert!((found - expected).abs() < 0.02, "{found} for {expected}");
        }
    }

    #[test]
    fn an_embedding_depends_on_earlier_frames_and_on_no_later_one() {
        let (inception, device) = (pretrained(), Device::flex());
        let backbone = Backbone::new(inception, &device);
        let backbone = CachedBackbone::new(backbone, &FeatureCache::with_capacity(0), &device);
        let slfir = SequenceHead::new(&[16], &device).into_encoders(backbone.unwrap());
        let format = InputFormat {
            frame: FrameFormat {
                side: 75,
                line_width: 1.0,
            },
            history: Some(History {
                stride: 7,
                ink_a_frame: 0.3,
            }),
            sketch: SketchForm::LastFrame,
            photo_side: 75,
            silhouette: false,
        };
        let at_half_and_end = |heights: [f32; 4]| {
            let strokes = heights.map(|y| vec![[0.25, y], [0.75, y]]).into();
            let input = ModelInput::of_drawing_at(&Drawing { strokes }, &[35, 70], format);
            slfir.embed_inputs(&[input]).unwrap().remove(0)
        };
        let gap = |a: &[f32], b: &[f32]| {
            let gaps = a.iter().zip(b).map(|(a, b)| (a - b).abs());
            gaps.fold(0.0, f32::max)
        };
        let drawn = at_half_and_end([0.125, 0.25, 0.5, 0.75]);
        let other_ending = at_half_and_end([0.125, 0.25, 0.625, 0.875]);
        // The same canvas at half way, reached in another order.
        let other_beginning = at_half_and_end([0.25, 0.125, 0.5, 0.75]);
        assert!(gap(&drawn[0], &other_ending[0]) < 1e-6);
        assert!(gap(&drawn[1], &other_ending[1]) > 1e-4);
        assert!(gap(&drawn[0], &other_beginning[0]) > 1e-4);
    }
}
