//! Pretrained weights, from the Hugging Face hub or from a folder.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result, bail};
use burn::tensor::Device;
use hf_hub::HFClientSync;
use hf_hub::progress::{DownloadEvent, ProgressEvent, ProgressHandler};
use sketchless_model::teacher::Teacher;
use sketchless_terminal::note;

/// One file, at one commit of its repository.
#[derive(Clone, Copy)]
pub struct HubFile {
    repository: &'static str,
    commit: &'static str,
    name: &'static str,
    blake3: &'static str,
    megabytes: u64,
    /// What the file is, and the flag that gives a copy of it.
    what: &'static str,
    flag: &'static str,
}

pub const INCEPTION: HubFile = HubFile {
    repository: "timm/inception_v3.tv_in1k",
    commit: "393d84cc85c467d8fbc0dc81a65c04e87a32572c",
    name: "model.safetensors",
    blake3: "7a9aa512aad6972748e00a39403a38c61c9247ec1b1631090995e99ed938ba73",
    megabytes: 96,
    what: "InceptionV3's weights",
    flag: "--inception",
};
pub const MOBILENET: HubFile = HubFile {
    repository: "timm/mobilenetv3_large_100.ra_in1k",
    commit: "96f46a1c52932f27492dff66c72378eb99b443a7",
    name: "model.safetensors",
    blake3: "2dfce33a010769e1f1e5d867a5423d118581572048cd6044d6fac3c4200c0b24",
    megabytes: 22,
    what: "MobileNetV3's weights",
    flag: "--mobilenet",
};
const TEACHER_WEIGHTS: HubFile = HubFile {
    repository: "google/siglip-base-patch16-224",
    commit: "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    name: "model.safetensors",
    blake3: "61e21f9e4d9280e47e3be331f303ad012cc2d85856cc91af4ff1d764e2513c15",
    megabytes: 813,
    what: "SigLIP's weights",
    flag: "--teacher",
};
const TEACHER_TOKENIZER: HubFile = HubFile {
    name: "tokenizer.json",
    blake3: "829436c714ff2c19bbf6fb9821b5f2ad0c825f4a35baf651b1910d071a39949d",
    megabytes: 2,
    what: "SigLIP's tokenizer",
    ..TEACHER_WEIGHTS
};

/// Reads the teacher's two files from `folder`, or else downloads them into the cache.
pub fn teacher(folder: Option<&Path>, device: &Device) -> Result<Teacher> {
    let read = |file: HubFile| file.read(folder.map(|folder| folder.join(file.name)).as_deref());
    let tokenizer = read(TEACHER_TOKENIZER)?;
    Teacher::new(read(TEACHER_WEIGHTS)?, &tokenizer, device).context("cannot use the teacher")
}

impl HubFile {
    /// Reads `local`, which is the file or its folder, or else downloads the file into the cache.
    pub fn read(self, local: Option<&Path>) -> Result<Vec<u8>> {
        let Self {
            repository,
            name,
            what,
            flag,
            ..
        } = self;
        if let Some(local) = local {
            let in_folder = local.join(name);
            let file = if local.is_dir() { &in_folder } else { local };
            let advice = format!("{flag} takes a folder with the {name} of {repository}");
            return fs::read(file)
                .with_context(|| format!("cannot read {}; {advice}", file.display()));
        }
        self.download().with_context(|| {
            format!(
                "cannot fetch {what}. Download {name} from https://huggingface.co/{repository} \
                 on any machine and give its folder with {flag}, or set HF_ENDPOINT to a mirror"
            )
        })
    }

    fn download(self) -> Result<Vec<u8>> {
        let (client, (owner, name)) = (HFClientSync::new()?, hf_hub::split_id(self.repository));
        let repository = client.model(owner, name);
        let request = || {
            repository
                .download_file()
                .filename(self.name)
                .revision(self.commit)
        };
        // The library does not read this variable itself. These are the values that Python's takes.
        let offline = std::env::var("HF_HUB_OFFLINE").unwrap_or_default();
        let is_offline = ["1", "on", "true", "yes"].contains(&&*offline.to_lowercase());
        let path = match request().local_files_only(true).send() {
            Ok(cached) => cached,
            Err(_) if is_offline => bail!("it is not in the cache, and HF_HUB_OFFLINE is set"),
            Err(_) => {
                note(format!(
                    "Downloading {} of {} ({} MB).",
                    self.name, self.repository, self.megabytes
                ));
                request().progress(DownloadNotes::default()).send()?
            }
        };
        let bytes = fs::read(&path)?;
        if blake3::hash(&bytes).to_hex().as_str() != self.blake3 {
            // The cache's entry is a link, and the next run would use the file behind it again.
            fs::remove_file(path.canonicalize()?)?;
            let _ = fs::remove_file(path);
            bail!("what came is not the published file, so it has been removed from the cache");
        }
        Ok(bytes)
    }
}

/// Notes each tenth of a download. Unlike a bar, that also shows in a server's log.
#[derive(Default)]
struct DownloadNotes {
    tenths: AtomicU64,
}

impl ProgressHandler for DownloadNotes {
    fn on_progress(&self, event: &ProgressEvent) {
        let (done, total) = match event {
            ProgressEvent::Download(DownloadEvent::Progress { files }) if !files.is_empty() => {
                (files[0].bytes_completed, files[0].total_bytes)
            }
            ProgressEvent::Download(DownloadEvent::AggregateProgress {
                bytes_completed,
                total_bytes,
                ..
            }) => (*bytes_completed, *total_bytes),
            _ => return,
        };
        let tenths = (10 * done).checked_div(total).unwrap_or_default();
        if total > 10_000_000 && tenths > self.tenths.fetch_max(tenths, Ordering::Relaxed) {
            note(format!(
                "Downloaded {} of {} MB.",
                done / 1_000_000,
                total / 1_000_000
            ));
        }
    }
}

#[cfg(test)]
mod tests {
    use sketchless_core::drawing::Drawing;
    use sketchless_core::model_input::{History, InputFormat, ModelInput, PhotoPixels, SketchForm};
    use sketchless_core::prepass::FrameFormat;
    use sketchless_model::papers::{Backbone, CachedBackbone, Inception, Picture, SequenceHead};
    use sketchless_model::{FeatureCache, read_rows};

    use sketchless_model::dual_encoder::MobileNet;

    use burn::tensor::Device;

    fn test_pattern(side: usize) -> Vec<u8> {
        let shade = |x: usize, y: usize, channel: usize| {
            (x * x / 16 + 3 * y * (channel + 1) + x * y / 32) as u8
        };
        (0..side * side * 3)
            .map(|at| shade(at / 3 % side, at / 3 / side, at % 3))
            .collect()
    }

    fn assert_near(found: impl IntoIterator<Item = f32>, expected: &[f32], tolerance: f32) {
        let found: Vec<_> = found.into_iter().collect();
        let is_near = found
            .iter()
            .zip(expected)
            .all(|(a, b)| (a - b).abs() < tolerance);
        assert!(
            is_near && found.len() == expected.len(),
            "{found:?} for {expected:?}"
        );
    }

    /// The expected numbers are every 96th of the unit embeddings in transformers 5.27.1.
    #[test]
    fn the_teachers_towers_give_what_transformers_gives() {
        let teacher = super::teacher(None, &Device::flex()).unwrap();
        let sampled = |rows| read_rows(rows).unwrap().remove(1).into_iter().step_by(96);
        let photos = teacher.embed_photos(&[&vec![0; 224 * 224 * 3], &test_pattern(224)]);
        let expected = [
            0.0023, 0.00829, -0.00015, 0.01766, 0.00398, 0.01899, -0.0105, -0.01473,
        ];
        assert_near(sampled(photos), &expected, 5e-5);
        let texts = teacher.embed_texts(&[
            "hat",
            "a photo of a person: older woman, red t-shirt, dungarees",
        ]);
        let expected = [
            0.01831, -0.02838, -0.00831, -0.00201, -0.00693, 0.00297, 0.02766, 0.05429,
        ];
        assert_near(sampled(texts), &expected, 5e-5);
    }

    /// The expected sums are those of the pooled features in timm 1.0.32, 160 at a time.
    #[test]
    fn mobilenet_gives_timms_features_and_trains_as_it_searches() {
        let weights = super::MOBILENET.read(None).unwrap();
        let mut network = MobileNet::new(8, &Device::flex())
            .with_timm_weights(weights)
            .unwrap();
        network.output = burn::nn::LinearConfig::new(1280, 8).init(&Device::flex());
        let (on_cpu, photo) = (network.on_cpu(), test_pattern(161));
        let features = on_cpu.features(&photo).values;
        let expected = [
            -3.0025, 9.2356, 14.1578, 12.1672, 19.948, 11.9077, 2.8078, 15.857,
        ];
        assert_near(
            features.chunks(160).map(|part| part.iter().sum()),
            &expected,
            0.01,
        );
        let in_burn = read_rows(network.forward(&[on_cpu.early_maps(&photo)])).unwrap();
        assert_near(on_cpu.embed(&photo), &in_burn[0], 1e-3);
    }

    fn pretrained() -> Inception {
        Inception::from_timm(super::INCEPTION.read(None).unwrap(), &Device::flex()).unwrap()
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
            meaning_side: None,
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
