//! Ogg Vorbis files, by libvorbis.

use std::io::Write;
use std::num::NonZero;

use vorbis_rs::{VorbisBitrateManagementStrategy, VorbisEncoderBuilder, VorbisError};

use super::Blocks;
use super::tags::Tags;
use crate::error::{Error, Result};

/// As `oggenc -q 6`, the lowest at which the stereo image is kept whole.
const QUALITY: f32 = 0.6;

fn refused(error: VorbisError) -> Error {
    match error {
        VorbisError::Io(error) => error.into(),
        other => Error::request(other).during("the Vorbis encoder refused"),
    }
}

pub(super) fn write(
    blocks: &mut Blocks<'_, '_>,
    tags: &Tags<'_>,
    out: &mut dyn Write,
) -> Result<()> {
    let channels = blocks.renderer.channels();
    let mut encoder = VorbisEncoderBuilder::new_with_serial(
        NonZero::new(blocks.renderer.sample_rate()).expect("a renderer has a rate"),
        NonZero::new(channels as u8).expect("a renderer has a channel"),
        out,
        tags.ogg_serial().cast_signed(),
    )
    .bitrate_management_strategy(VorbisBitrateManagementStrategy::QualityVbr {
        target_quality: QUALITY,
    })
    .comment_tags(tags.ogg_comments().items())
    .and_then(VorbisEncoderBuilder::build)
    .map_err(refused)?;

    let mut sides = vec![Vec::new(); channels];
    blocks.for_each(|block| {
        for (channel, side) in sides.iter_mut().enumerate() {
            side.clear();
            side.extend(block[channel..].iter().step_by(channels).copied());
        }
        encoder.encode_audio_block(&sides).map_err(refused)
    })?;
    encoder.finish().map_err(refused)?;
    Ok(())
}
