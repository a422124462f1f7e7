//! The key that is drawn below a collision chart.

use crate::a2m::picture::WHITE;
use crate::a2m::{CollisionValue, Picture};
use crate::error::Result;

/// The size of one dot of the lettering.
const DOT: u32 = 2;
const ADVANCE: u32 = 4 * DOT;
const LINE_HEIGHT: u32 = 7 * DOT;
const MARGIN: u32 = 2 * DOT;
const MAX_CAPTION_CHARS: usize = 40;

/// Letters of 3x5 dots. Each octal digit is a row, from the top.
#[rustfmt::skip]
const LETTERS: [u16; 26] = [
    0o25755, 0o65656, 0o34443, 0o65556, 0o74647, 0o74644, 0o34553, 0o55755, 0o72227,
    0o11152, 0o55655, 0o44447, 0o57755, 0o65555, 0o25552, 0o65644, 0o25573, 0o65655,
    0o34216, 0o72222, 0o55557, 0o55552, 0o55775, 0o55255, 0o55222, 0o71247,
];
const DIGITS: [u16; 10] =
    [0o75557, 0o26227, 0o71747, 0o71317, 0o55711, 0o74717, 0o74757, 0o71111, 0o75757, 0o75717];

fn dots(character: char) -> u16 {
    match character.to_ascii_uppercase() {
        letter @ 'A'..='Z' => LETTERS[letter as usize - 'A' as usize],
        digit @ '0'..='9' => DIGITS[digit as usize - '0' as usize],
        ' ' => 0,
        '-' => 0o00700,
        ',' => 0o00024,
        '.' => 0o00002,
        _ => 0o61202,
    }
}

/// The colour for one line of a legend. Steps of the golden angle keep the hues well apart.
pub(super) fn colour_of(line: usize) -> [u8; 3] {
    let hue = line as f32 * 0.381_966;
    let depth = [1.0, 0.7, 0.45][line / 8 % 3];
    [0.0, 2.0 / 3.0, 1.0 / 3.0].map(|phase: f32| {
        let level = (((hue + phase).fract() * 6.0 - 3.0).abs() - 1.0).clamp(0.0, 1.0);
        (255.0 - (1.0 - level) * depth * 235.0) as u8
    })
}

/// `map` with a line for each value below it, in as many columns as fit.
pub(super) fn with_legend(map: &Picture, legend: &[CollisionValue]) -> Result<Picture> {
    let caption = |line: &CollisionValue| {
        let text = format!("{:02X} {}", line.value, line.name.as_deref().unwrap_or_default());
        text.trim_end().chars().take(MAX_CAPTION_CHARS).collect::<Vec<_>>()
    };
    let longest = legend.iter().map(|line| caption(line).len()).max().unwrap_or(0) as u32;
    let column_width = MARGIN + (longest + 3) * ADVANCE;
    let width = map.width().max(column_width);
    let columns = width / column_width;
    let height = (legend.len() as u32).div_ceil(columns) * LINE_HEIGHT + MARGIN;
    let mut picture = map.extended(width, map.height() + height)?;
    picture.fill([0, map.height()], [width, height], [0x28, 0x28, 0x28, 0xFF]);
    for (index, line) in (0..).zip(legend) {
        let left = MARGIN + index % columns * column_width;
        let top = map.height() + MARGIN + index / columns * LINE_HEIGHT;
        let [red, green, blue] = line.rgb;
        picture.fill([left, top], [5 * DOT; 2], [red, green, blue, 0xFF]);
        for (place, character) in (2..).zip(caption(line)) {
            write(&mut picture, [left + place * ADVANCE, top], character);
        }
    }
    Ok(picture)
}

fn write(picture: &mut Picture, [left, top]: [u32; 2], character: char) {
    for dot in (0..15).filter(|dot| dots(character) >> (14 - dot) & 1 != 0) {
        picture.fill([left + dot % 3 * DOT, top + dot / 3 * DOT], [DOT; 2], WHITE);
    }
}
