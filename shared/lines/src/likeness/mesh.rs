//! The lines of a face, as numbers of Face Mesh's points. Pairs are the picture's left, then right,
//! and lines run from left to right.

pub const FOREHEAD: usize = 10;
pub const CHIN: usize = 152;
pub const TEMPLES: [usize; 2] = [127, 356];
pub const NOSE_ROOT: usize = 168;
pub const NOSE_TIP: usize = 4;
pub const NOSE_WINGS: [usize; 2] = [64, 294];
pub const UNDER_NOSE: usize = 2;
pub const MOUTH_CORNERS: [usize; 2] = [61, 291];

pub const JAW: &[usize] = &[
    127, 234, 93, 132, 58, 172, 136, 150, 149, 176, 148, 152, 377, 400, 378, 379, 365, 397, 288,
    361, 323, 454, 356,
];
pub const UPPER_LIDS: [&[usize]; 2] = [&[33, 161, 159, 157, 133], &[362, 384, 386, 388, 263]];
pub const LOWER_LIDS: [&[usize]; 2] = [&[33, 163, 145, 154, 133], &[362, 381, 374, 390, 263]];
pub const BROWS: [&[usize]; 2] = [&[70, 63, 105, 66, 107], &[336, 296, 334, 293, 300]];
pub const NOSE_BASE: &[usize] = &[49, 64, 98, 97, 2, 326, 327, 294, 279];
pub const UPPER_LIP: &[usize] = &[61, 40, 37, 0, 267, 270, 291];
pub const ABOVE_TEETH: &[usize] = &[61, 80, 82, 13, 312, 310, 291];
pub const BELOW_TEETH: &[usize] = &[61, 88, 87, 14, 317, 318, 291];
pub const LOWER_LIP: &[usize] = &[61, 91, 84, 17, 314, 321, 291];
pub const NOSE_AND_MOUTH: [&[usize]; 4] = [NOSE_BASE, UPPER_LIP, ABOVE_TEETH, LOWER_LIP];
