//! A model on a device.

use anyhow::Result;
use burn::prelude::*;
use rayon::prelude::*;
use sketchless_shared::embedding::Embedding;
use sketchless_shared::model::{
    Architecture, HogConfig, LinearHeads, Perceptron, PhotoPixels, Picture, SequenceHead, Twin,
    from_rows, read_rows,
};

use super::Replay;
use super::features::CachedBackbone;

/// For each head, an embedding of each input.
pub type ByHead = Vec<Vec<Embedding>>;

pub struct Network {
    pub architecture: Architecture,
    pub layers: Layers,
    pub device: Device,
}

#[allow(clippy::large_enum_variant, reason = "there is one for each model")]
pub enum Layers {
    Twin(Twin),
    B1(CachedBackbone, LinearHeads),
    Slfir(CachedBackbone, SequenceHead),
    Hog(HogConfig),
    HogFfn(HogConfig, Perceptron),
    HogPrn(HogConfig, Perceptron),
}

impl Network {
    pub fn embed_photos(&self, photos: &[PhotoPixels]) -> Result<ByHead> {
        let pictures: Vec<_> = photos.iter().map(Picture::Photo).collect();
        match &self.layers {
            Layers::Twin(twin) => Ok(vec![twin.embed_photos(photos)?]),
            Layers::B1(backbone, heads) => self.project(backbone, heads, &pictures),
            Layers::Slfir(backbone, head) => {
                let features = backbone.features(&pictures, &self.device)?;
                let alone: Vec<_> = features.iter().map(|photo| vec![&photo[..]]).collect();
                read_heads(head.forward(&alone, &self.device))
            }
            Layers::Hog(hog) | Layers::HogFfn(hog, _) => Ok(vec![describe(hog, &pictures)]),
            Layers::HogPrn(hog, prn) => self.perceive(hog, &pictures, |hog| prn.hidden(hog)),
        }
    }

    /// The moments of all the replays, in order.
    pub fn embed_moments(&self, replays: &[Replay]) -> Result<ByHead> {
        let moments = replays.iter().flat_map(|replay| &replay.moments);
        let frames = moments.map(|moment| &moment.frame);
        let pictures: Vec<_> = frames.clone().map(Picture::Frame).collect();
        match &self.layers {
            Layers::Twin(twin) => {
                let frames: Vec<_> = frames.cloned().collect();
                Ok(vec![twin.embed_frames(&frames)?])
            }
            Layers::B1(backbone, heads) => self.project(backbone, heads, &pictures),
            Layers::Slfir(backbone, head) => self.follow(backbone, head, replays),
            Layers::Hog(hog) => Ok(vec![describe(hog, &pictures)]),
            Layers::HogFfn(hog, ffn) => {
                self.perceive(hog, &pictures, |hog| ffn.photo_descriptors(hog))
            }
            Layers::HogPrn(hog, prn) => self.perceive(hog, &pictures, |hog| prn.hidden(hog)),
        }
    }

    fn project(
        &self,
        backbone: &CachedBackbone,
        heads: &LinearHeads,
        pictures: &[Picture],
    ) -> Result<ByHead> {
        let features = backbone.features(pictures, &self.device)?;
        read_heads(heads.forward(from_rows(&features, &self.device)))
    }

    /// Runs the Bi-LSTM afresh for each moment, over the frames up to it and no others.
    fn follow(
        &self,
        backbone: &CachedBackbone,
        head: &SequenceHead,
        replays: &[Replay],
    ) -> Result<ByHead> {
        let mut by_head = vec![Vec::new(); self.architecture.dimensions().len()];
        for Replay { history, moments } in replays {
            let frames = history
                .iter()
                .chain(moments.iter().map(|moment| &moment.frame));
            let pictures: Vec<_> = frames.map(Picture::Frame).collect();
            let features = backbone.features(&pictures, &self.device)?;
            let (history, present) = features.split_at(history.len());
            let sequences: Vec<Vec<&[f32]>> = (moments.iter().zip(present))
                .map(|(moment, present)| {
                    let seen = history[..moment.earlier].iter().chain([present]);
                    seen.map(|features| &features[..]).collect()
                })
                .collect();
            for batch in sequences.chunk_by(|a, b| a.len() == b.len()) {
                extend_heads(&mut by_head, read_heads(head.forward(batch, &self.device))?);
            }
        }
        Ok(by_head)
    }

    fn perceive(
        &self,
        hog: &HogConfig,
        pictures: &[Picture],
        forward: impl Fn(Tensor<2>) -> Tensor<2>,
    ) -> Result<ByHead> {
        let descriptors = from_rows(&describe(hog, pictures), &self.device);
        read_heads(vec![forward(descriptors)])
    }
}

fn describe(hog: &HogConfig, pictures: &[Picture]) -> Vec<Embedding> {
    let pictures = pictures.par_iter();
    pictures.map(|&picture| hog.describe(picture)).collect()
}

pub fn extend_heads(by_head: &mut ByHead, more: ByHead) {
    for (all, more) in by_head.iter_mut().zip(more) {
        all.extend(more);
    }
}

fn read_heads(heads: Vec<Tensor<2>>) -> Result<ByHead> {
    Ok(heads.into_iter().map(read_rows).collect::<Result<_, _>>()?)
}

#[cfg(test)]
mod tests {
    use sketchless_shared::drawing::Drawing;
    use sketchless_shared::model::{Backbone, History, Inception, InceptionConfig};
    use sketchless_shared::prepass::FrameFormat;

    use super::*;
    use crate::data::episode::Episode;
    use crate::model::{FeatureCache, hub};

    fn untrained_slfir() -> Network {
        let device = Device::flex();
        let inception = Inception::from_timm(hub::inception_weights(None).unwrap(), &device);
        let backbone = Backbone::new(inception.unwrap(), &device);
        Network {
            architecture: Architecture::Slfir {
                inception: InceptionConfig {
                    frame: FrameFormat {
                        side: 75,
                        line_width: 1.0,
                    },
                    dimensions: vec![16],
                    served: 16,
                },
                history: History {
                    stride: 7,
                    ink_a_frame: 0.3,
                },
            },
            layers: Layers::Slfir(
                FeatureCache::holding(0).behind(backbone).unwrap(),
                SequenceHead::new(&[16], &device),
            ),
            device,
        }
    }

    #[test]
    fn an_embedding_depends_on_earlier_frames_and_on_no_later_one() {
        let network = untrained_slfir();
        let at_half_and_end = |heights: [f32; 4]| {
            let strokes = heights.map(|y| vec![[0.25, y], [0.75, y]]).into();
            let episode = Episode::Pen(Drawing { strokes });
            let replay = Replay::of_episode(&episode, &[35, 70], &network.architecture).unwrap();
            network.embed_moments(&[replay]).unwrap().remove(0)
        };
        let gap = |a: &[f32], b: &[f32]| {
            a.iter()
                .zip(b)
                .map(|(a, b)| (a - b).abs())
                .fold(0.0, f32::max)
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
