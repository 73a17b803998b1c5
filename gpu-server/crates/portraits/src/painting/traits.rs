//! What sets one portrait apart from another. Lengths are shares of the picture's side, measured
//! from the point between the eyes.

use rand::RngExt;
use sketchless_core::geometry::{Point, rotated};
use sketchless_core::random::Random;

use super::scene::Colour;

const SKINS: [u32; 6] = [0xf8dcc8, 0xefc3a0, 0xdba57c, 0xb97d52, 0x8f5a38, 0x66402a];
const HAIRS: [u32; 10] = [
    0x17130f, 0x17130f, 0x221814, 0x33221a, 0x4d3020, 0x6e4526, 0x9c4a22, 0xcfa559, 0x8f8c8a,
    0xdedbd5,
];
const IRISES: [u32; 5] = [0x3a2314, 0x3a2314, 0x5c3a1c, 0x4a6f8f, 0x55704a];
const CLOTHES: [u32; 9] = [
    0x27364f, 0x7d2f35, 0x2f5d50, 0xc9973b, 0x3b3b42, 0x5b7fa8, 0x6b4c7d, 0xc86b4a, 0xece6da,
];
const BACKDROPS: [u32; 8] = [
    0xc9d8de, 0xe6d5bd, 0xc8d5bf, 0xe3c8c2, 0xb3c1d6, 0xd6cfe0, 0xd9d5cc, 0xa3bcb8,
];

#[derive(Clone, Copy, PartialEq)]
pub enum HairStyle {
    Bald,
    Cropped,
    Short,
    Spiky,
    Curly,
    Bun,
    Bunches,
    Bob,
    Long,
    Wavy,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Beard {
    None,
    Stubble,
    Goatee,
    Full,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Glasses {
    None,
    Round,
    Square,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Neckline {
    Crew,
    Vee,
    Collar,
    Tie,
}

pub struct Traits {
    pub half_width: f32,
    pub crown: f32,
    pub chin: f32,
    /// The widths of the jaw and of the chin, as shares of the head's.
    pub jaw_share: f32,
    pub chin_share: f32,
    pub ear_size: f32,
    pub eye_offset: f32,
    pub eye_radii: Point,
    pub eye_slant: f32,
    pub brow_height: f32,
    pub brow_width: f32,
    pub brow_arch: f32,
    pub brow_slant: f32,
    pub nose_tip: f32,
    pub nose_half_width: f32,
    pub mouth_level: f32,
    pub mouth_half_width: f32,
    pub lip_height: f32,
    /// From a little under 0, a frown, to 1.
    pub smile: f32,
    pub hair_style: HairStyle,
    pub beard: Beard,
    pub moustache: bool,
    pub glasses: Glasses,
    pub neckline: Neckline,
    pub shoulder_half_width: f32,
    pub skin: Colour,
    pub hair: Colour,
    pub iris: Colour,
    pub lips: Colour,
    pub clothes: Colour,
    pub backdrop: Colour,
    /// -1 for light from the left, 1 for light from the right.
    pub light: f32,
    /// From -1, to the picture's left, to 1.
    pub turn: f32,
    tilt: f32,
    centre: Point,
}

pub fn one_of<T: Copy>(choices: &[T], random: &mut Random) -> T {
    choices[random.random_range(0..choices.len())]
}

impl Traits {
    pub const HEADER: &str = "hair,shade,glasses,moustache,beard";

    pub fn any(random: &mut Random) -> Self {
        use HairStyle::*;
        use Neckline::{Collar, Crew, Tie, Vee};
        const HAIR_STYLES: [HairStyle; 15] = [
            Bald, Cropped, Short, Short, Short, Spiky, Curly, Curly, Bun, Bunches, Bob, Bob, Long,
            Long, Wavy,
        ];
        const BEARDS: [Beard; 5] = [
            Beard::None,
            Beard::Stubble,
            Beard::Goatee,
            Beard::Full,
            Beard::Full,
        ];
        let hair_style = one_of(&HAIR_STYLES, random);
        let has_facial_hair =
            matches!(hair_style, Bald | Cropped | Short | Spiky | Curly) && random.random_bool(0.5);
        let beard = match has_facial_hair {
            true => one_of(&BEARDS, random),
            false => Beard::None,
        };
        let tone = random.random_range(0..SKINS.len() - 1);
        let skin = Colour::hex(SKINS[tone]).mixed(Colour::hex(SKINS[tone + 1]), random.random());
        let has_lipstick = !has_facial_hair && random.random_bool(0.3);
        let lip_tint = if has_lipstick { 0.7 } else { 0.33 };
        let half_width = random.random_range(0.168..0.222);
        let chin = random.random_range(0.24..0.31);
        Self {
            half_width,
            crown: random.random_range(0.235..0.275),
            chin,
            jaw_share: random.random_range(0.68..0.92),
            chin_share: random.random_range(0.24..0.42),
            ear_size: random.random_range(0.022..0.036),
            eye_offset: half_width * random.random_range(0.41..0.48),
            eye_radii: [0.034..0.044, 0.013..0.022].map(|range| random.random_range(range)),
            eye_slant: random.random_range(-0.003..0.007),
            brow_height: random.random_range(0.042..0.058),
            brow_width: random.random_range(0.007..0.016),
            brow_arch: random.random_range(0.002..0.015),
            brow_slant: random.random_range(-0.009..0.008),
            nose_tip: chin * random.random_range(0.33..0.42),
            nose_half_width: random.random_range(0.028..0.047),
            mouth_level: chin * random.random_range(0.58..0.64),
            mouth_half_width: random.random_range(0.05..0.076),
            lip_height: random.random_range(0.011..0.021),
            smile: random.random_range(-0.15..1.0),
            hair_style,
            beard,
            moustache: has_facial_hair
                && beard != Beard::Stubble
                && (beard == Beard::None || random.random_bool(0.85)),
            glasses: if random.random_bool(0.3) {
                one_of(&[Glasses::Round, Glasses::Square], random)
            } else {
                Glasses::None
            },
            neckline: one_of(&[Crew, Vee, Collar, Tie], random),
            shoulder_half_width: random.random_range(0.36..0.47),
            skin,
            hair: Colour::hex(one_of(&HAIRS, random)),
            iris: Colour::hex(one_of(&IRISES, random)),
            lips: skin.mixed(Colour::hex(0xa32f3c), lip_tint),
            clothes: Colour::hex(one_of(&CLOTHES, random)),
            backdrop: Colour::hex(one_of(&BACKDROPS, random)),
            light: one_of(&[-1.0, 1.0], random),
            turn: random.random_range(-1.0f32..1.0).powi(3),
            tilt: random.random_range(-0.1..0.1),
            centre: [0.48..0.52, 0.41..0.45].map(|range| random.random_range(range)),
        }
    }

    /// A row under [`Self::HEADER`].
    pub fn described(&self) -> String {
        use HairStyle::*;
        let hair = match self.hair_style {
            Bald => "bald",
            Cropped | Short | Spiky | Curly => "short",
            Bun | Bunches => "tied",
            Bob | Long | Wavy => "long",
        };
        let is_dark = self.hair.0[1] < 0.4;
        let shade = if is_dark { "dark" } else { "light" };
        let has_beard = matches!(self.beard, Beard::Goatee | Beard::Full);
        let (has_glasses, has_moustache) = (self.glasses != Glasses::None, self.moustache);
        format!("{hair},{shade},{has_glasses},{has_moustache},{has_beard}")
    }

    /// From the head's own coordinates to the picture's. Turning moves the middle of the face
    /// most and its edges not at all.
    pub fn place_on_head(&self, [x, y]: Point) -> Point {
        let nearness = (1.0 - (x / self.half_width).powi(2)).max(0.0);
        self.place_on_body(rotated([x + self.turn * 0.04 * nearness, y], self.tilt))
    }

    pub fn place_on_body(&self, [x, y]: Point) -> Point {
        [self.centre[0] + x, self.centre[1] + y]
    }

    /// A point over the skull, `lift` away from it, at an angle from straight up.
    pub fn over_skull(&self, angle: f32, lift: f32) -> Point {
        const WIDEST_AT: f32 = -0.05;
        let (sin, cos) = angle.sin_cos();
        let height = self.crown + WIDEST_AT + lift;
        [(self.half_width + lift) * sin, WIDEST_AT - height * cos]
    }
}
