//! Says which photos need glasses, a hat or a smile drawn on them, by the meaning that a model has
//! learned from its teacher.

use anyhow::Result;
use rand::RngExt;
use sketchless_core::embedding::{Embedding, similarity, with_unit_length};
use sketchless_core::random::Random;
use sketchless_core::words::WordReader;
use sketchless_faces::Framed;
use sketchless_model::dual_encoder::{DualEncoder, DualEncoderConfig, MeaningEncoders};
use sketchless_portraits::doodle::{Appearance, Feature};

/// Each feature's words, the cosine with them at which a photo is as likely to show it as not, and
/// how far from that cosine the odds change by a factor of e. The words after the first cancel
/// what the teacher confuses with it. All were chosen on the training photos of the built-in model.
const FEATURES: [(Feature, &str, f32, f32); 23] = [
    (
        Feature::Glasses,
        "glasses, old, no wrinkles, no dark hair",
        0.225,
        0.02,
    ),
    (Feature::Sunglasses, "sunglasses, no glasses", 0.27, 0.02),
    (
        Feature::Hat,
        "hat, no fringe, no grin, no updo",
        0.215,
        0.02,
    ),
    (Feature::Cap, "cap, no fedora", 0.16, 0.03),
    (
        Feature::WoollyHat,
        "beanie, no fedora, no baseball cap",
        -0.03,
        0.03,
    ),
    (Feature::Headband, "headband, no cap", 0.205, 0.012),
    (Feature::Beard, "beard, no wrinkles", 0.165, 0.025),
    (Feature::Moustache, "moustache, no wrinkles", 0.2, 0.03),
    (Feature::Smile, "smiling, no serious", 0.012, 0.02),
    (
        Feature::Fringe,
        "fringe, no receding hairline, no long hair",
        0.08,
        0.012,
    ),
    (
        Feature::Bald,
        "bald, no buzz cut, no woman, no short hair",
        0.185,
        0.02,
    ),
    (
        Feature::LongHair,
        "long hair, no short hair, no bun, no tie",
        0.07,
        0.015,
    ),
    (Feature::Curls, "curly hair, no straight hair", 0.14, 0.02),
    (Feature::Waves, "wavy hair, no tie", 0.1, 0.025),
    (Feature::Spikes, "spiky hair, no long hair", 0.125, 0.025),
    (
        Feature::TiedHair,
        "ponytail, bun, updo, woman, no long hair",
        0.17,
        0.025,
    ),
    (
        Feature::DarkHair,
        "dark hair, no blonde hair, no grey hair",
        0.04,
        0.03,
    ),
    (Feature::Earrings, "earrings, no clean-shaven", 0.125, 0.03),
    (Feature::Necklace, "necklace, woman", 0.235, 0.025),
    (Feature::Tie, "tie", 0.16, 0.03),
    (Feature::Hood, "hoodie", 0.18, 0.015),
    (Feature::Woman, "woman, no old, no spiky hair", 0.06, 0.02),
    (Feature::Old, "old, no young", 0.16, 0.06),
];

pub struct PhotoReader {
    encoders: MeaningEncoders,
    photo_side: u32,
    /// One for each of the [`FEATURES`].
    directions: Vec<Embedding>,
}

/// What a photo shows.
pub struct Reading {
    pub meaning: Embedding,
    chances: Vec<(Feature, f32)>,
}

impl PhotoReader {
    /// `None` for a model that has no meaning.
    pub fn of(config: &DualEncoderConfig, encoders: &DualEncoder) -> Result<Option<Self>> {
        let Some((config, meaning)) = config.meaning.as_ref().zip(encoders.meaning.as_ref()) else {
            return Ok(None);
        };
        let (encoders, words) = (
            MeaningEncoders::new(meaning, None),
            WordReader::new(&config.vocabulary),
        );
        let direction = |(_, text, ..): &(_, &str, _, _)| {
            encoders
                .embed_words(&words.read(text).0)
                .map(with_unit_length)
        };
        Ok(Some(Self {
            directions: FEATURES.iter().map(direction).collect::<Result<_>>()?,
            photo_side: config.photo_side as u32,
            encoders,
        }))
    }

    pub fn read(&self, framed: Framed) -> Result<Reading> {
        let square = framed.levelled().square(self.photo_side);
        let meaning = self.encoders.embed_photos(&[&square])?.concat();
        let chance =
            |(&(feature, _, middle, spread), direction): (&(_, _, f32, f32), &Embedding)| {
                (
                    feature,
                    1.0 / (1.0 + ((middle - similarity(&meaning, direction)) / spread).exp()),
                )
            };
        let chances = FEATURES.iter().zip(&self.directions).map(chance).collect();
        Ok(Reading { meaning, chances })
    }
}

impl Reading {
    /// What one person notices. Where the photo is unclear, people differ.
    pub fn noticed(&self, random: &mut Random) -> Appearance {
        let noticed = self
            .chances
            .iter()
            .filter(|(_, chance)| random.random::<f32>() < *chance);
        Appearance(noticed.map(|&(feature, _)| feature).collect())
    }
}
