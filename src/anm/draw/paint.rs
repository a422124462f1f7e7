//! The colour of one pixel: texture sampling and blending, by Direct3D 9's rules.

use crate::anm::file::texture::Texels;
use crate::anm::flags::{Flag, Flags};
use crate::anm::picture::Rgba;

const FULL: f32 = 255.0;
const LEVEL: f32 = 1.0 / FULL;
/// The blend mode that replaces the pixel, even with a transparent one.
const REPLACE: u8 = 3;
/// In texels. It keeps rounding noise from deciding a sample that lies exactly between two.
const NUDGE: f64 = 1e-9;

/// `floor`, which is a slow library call on processors without SSE 4.1.
#[inline]
fn floor(value: f64) -> i64 {
    let truncated = value as i64;
    truncated.saturating_sub((truncated as f64 > value).into())
}

/// One direction of a texture.
#[derive(Debug, Clone, Copy)]
struct Axis {
    texels: i64,
    address_mode: u8,
}

impl Axis {
    /// The texel that stands in for one that may be outside the texture.
    #[inline]
    fn address(self, index: i64) -> u32 {
        let last = self.texels - 1;
        (match self.address_mode {
            _ if (0..=last).contains(&index) => index,
            1 => index.clamp(0, last),
            2 => {
                let folded = index.rem_euclid(2 * self.texels);
                folded.min(2 * last + 1 - folded)
            }
            _ => index.rem_euclid(self.texels),
        }) as u32
    }

    fn nearest(self, coordinate: f64) -> u32 {
        self.address(floor(coordinate * self.texels as f64 + NUDGE))
    }

    /// The texels on either side, and the weight of the second.
    #[inline]
    fn neighbours(self, coordinate: f64) -> ([u32; 2], f32) {
        let position = coordinate * self.texels as f64 - 0.5;
        let before = floor(position);
        let pair = [self.address(before), self.address(before.saturating_add(1))];
        (pair, (position - before as f64) as f32)
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Sampler<'a> {
    texels: Texels<'a>,
    u: Axis,
    v: Axis,
    point_filter: bool,
}

impl<'a> Sampler<'a> {
    /// `size` is the entry's. There is no sampler for an empty one.
    pub(super) fn new(texels: Texels<'a>, size: [u16; 2], flags: Flags) -> Option<Self> {
        let axis =
            |texels: u16, mode| Axis { texels: texels.into(), address_mode: flags.get(mode) };
        let (u, v) = (axis(size[0], Flag::ADDRESS_U), axis(size[1], Flag::ADDRESS_V));
        let point_filter = flags.has(Flag::POINT_FILTER);
        (!size.contains(&0)).then_some(Self { texels, u, v, point_filter })
    }

    /// Each channel from 0 to 255.
    fn sample(&self, [u, v]: [f64; 2]) -> [f32; 4] {
        if self.point_filter {
            return self.texel(self.u.nearest(u), self.v.nearest(v));
        }
        let ([left, right], across) = self.u.neighbours(u);
        let ([top, bottom], down) = self.v.neighbours(v);
        let upper = mix(self.texel(left, top), self.texel(right, top), across);
        let lower = mix(self.texel(left, bottom), self.texel(right, bottom), across);
        mix(upper, lower, down)
    }

    #[inline(always)]
    fn texel(&self, x: u32, y: u32) -> [f32; 4] {
        let [red, green, blue, alpha] = self.texels.drawn(x, y);
        [red.into(), green.into(), blue.into(), alpha.into()]
    }
}

#[inline]
fn mix(mut a: [f32; 4], b: [f32; 4], share: f32) -> [f32; 4] {
    for channel in 0..4 {
        a[channel] += (b[channel] - a[channel]) * share;
    }
    a
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Paint<'a> {
    sampler: Option<Sampler<'a>>,
    blend_mode: u8,
}

impl<'a> Paint<'a> {
    pub(super) fn new(flags: Flags, sampler: Option<Sampler<'a>>) -> Self {
        Self { sampler, blend_mode: flags.get(Flag::BLEND) }
    }

    /// Blends into `pixel`, which counts as opaque. `color` has channels from 0 to 255.
    pub(super) fn apply(&self, pixel: &mut Rgba, uv: [f64; 2], color: [f32; 4]) {
        let mut source = self.sampler.as_ref().map_or([FULL; 4], |sampler| sampler.sample(uv));
        for channel in 0..4 {
            source[channel] *= color[channel] * (LEVEL * LEVEL);
        }
        let alpha = source[3];
        if alpha * FULL < 0.5 && self.blend_mode != REPLACE {
            return;
        }
        for (level, source) in pixel[..3].iter_mut().zip(source) {
            let blended = blend(self.blend_mode, source, alpha, f32::from(*level) * LEVEL);
            // The cast clamps.
            *level = (blended * FULL + 0.5) as u8;
        }
        pixel[3] = u8::MAX;
    }
}

#[inline]
fn blend(mode: u8, source: f32, alpha: f32, under: f32) -> f32 {
    match mode {
        1 => source * alpha + under,
        2 => under - source * alpha,
        // Mode 7 weighs the source by the surface's alpha, which is 1.
        REPLACE | 7 => source,
        4 => source * (1.0 - under) + under * (1.0 - source),
        5 => source * under,
        6 => source * (1.0 - source) + under * (1.0 - alpha),
        8 => source.min(under),
        9 => source.max(under),
        _ => source * alpha + under * (1.0 - alpha),
    }
}
