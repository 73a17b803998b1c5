//! What a drawing shows of a person, apart from the shape of their head.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Feature {
    Glasses,
    Sunglasses,
    Hat,
    /// This and the next say which kind a hat is.
    Cap,
    WoollyHat,
    Headband,
    Beard,
    Moustache,
    Smile,
    Fringe,
    Bald,
    LongHair,
    Curls,
    Waves,
    Spikes,
    TiedHair,
    DarkHair,
    Earrings,
    Necklace,
    Tie,
    Hood,
    Woman,
    Old,
}

#[derive(Default)]
pub struct Appearance(pub Vec<Feature>);

impl Appearance {
    pub fn has(&self, feature: Feature) -> bool {
        self.0.contains(&feature)
    }
}
