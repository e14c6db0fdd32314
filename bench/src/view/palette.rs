//! The colours of the pictures and of the replay page.

/// Red, green and blue.
pub type Rgb = [u8; 3];

pub const BACKGROUND: Rgb = [16, 20, 28];
pub const OBSTACLE: Rgb = [196, 90, 74];
pub const EXIT: Rgb = [88, 190, 130];
pub const LINK: Rgb = [240, 220, 130];
pub const DECK: Rgb = [64, 108, 128];
/// In the order of the status names.
pub const STATUSES: [Rgb; 8] = [
    [160, 168, 180],
    [245, 215, 95],
    [90, 200, 250],
    [255, 85, 85],
    [205, 140, 255],
    [235, 235, 235],
    [105, 225, 140],
    [255, 160, 70],
];
pub const GROUPS: [Rgb; 6] =
    [[90, 200, 250], [255, 160, 70], [245, 130, 190], [150, 225, 110], [245, 225, 110], [175, 150, 255]];
const AREAS: [Rgb; 6] = [[46, 56, 72], [58, 84, 64], [80, 62, 96], [96, 76, 48], [40, 80, 104], [98, 58, 62]];

/// The colour of an area's floor; higher floors, up to a `height` of 1, are lighter.
pub fn floor(area: u8, height: f32) -> Rgb {
    let base = if area == 0 { AREAS[0] } else { AREAS[1 + usize::from(area - 1) % (AREAS.len() - 1)] };
    base.map(|channel| channel + (height.clamp(0.0, 1.0) * 60.0) as u8)
}
