//! A recording's tags, in the form that each kind of file wants.

use lofty::TextEncoding;
use lofty::config::WriteOptions;
use lofty::id3::v2::{Frame, FrameId, Id3v2Tag, TextInformationFrame};
use lofty::iff::wav::RiffInfoList;
use lofty::ogg::tag::VorbisComments;
use lofty::picture::Picture;
use lofty::tag::{Accessor, ItemKey, TagExt, TagType};

use super::metadata::Level;
use super::{Format, Metadata, Recording, ReplayGain};
use crate::error::{Error, Result};
use crate::render::{Ending, RenderOptions, Renderer};
use crate::text::printable;

const PROGRAM: &str = concat!("gaxdeck ", env!("CARGO_PKG_VERSION"));
/// Keeps the tags far below FLAC's limit of 16 MiB, whatever a GSF file holds.
const MAX_CHARS: usize = 4096;
/// The loudness to which ReplayGain 2 brings sound, and the one for Opus's own tags.
const REPLAY_GAIN_LUFS: f64 = -18.0;
const OPUS_LUFS: f64 = -23.0;

/// All that one file is tagged with.
pub(super) struct Tags<'a> {
    metadata: &'a Metadata,
    /// Under their names as Vorbis comments, from which lofty knows the other formats' names.
    fields: Vec<(String, String)>,
}

impl<'a> Tags<'a> {
    pub(super) fn new(recording: &'a Recording, renderer: &Renderer) -> Self {
        let metadata = &recording.metadata;
        let mut tags = Self { metadata, fields: Vec::new() };
        tags.set("TITLE", &metadata.title);
        tags.set("ARTIST", &metadata.artist);
        tags.set("ALBUM", &metadata.album);
        tags.set("ALBUMARTIST", &metadata.album_artist);
        tags.set("DATE", &metadata.date);
        tags.set("GENRE", &metadata.genre);
        tags.set("COPYRIGHT", &metadata.copyright);
        tags.set("COMMENT", &metadata.comment);
        tags.set("RIPPER", &metadata.ripper);
        for (name, number) in [
            ("TRACKNUMBER", metadata.track),
            ("TRACKTOTAL", metadata.track_total),
            ("DISCNUMBER", metadata.disc),
            ("DISCTOTAL", metadata.disc_total),
        ] {
            if let Some(number) = number {
                tags.set(name, &number.to_string());
            }
        }
        tags.set("ENCODER", &provenance(&recording.options, renderer));
        if let Some(samples) = renderer.loop_samples() {
            tags.set("LOOPSTART", &samples.start.to_string());
            tags.set("LOOPLENGTH", &(samples.end - samples.start).to_string());
        }
        if let Some(ReplayGain { track, album }) = metadata.replay_gain {
            tags.set_level("TRACK", track, recording.format);
            tags.set_level("ALBUM", album, recording.format);
        }
        for (name, value) in &metadata.others {
            tags.set(name, value);
        }
        tags
    }

    fn set(&mut self, name: &str, value: &str) {
        let separator = if name == "COMMENT" { "\n" } else { " " };
        let lines: Vec<_> = value.lines().map(printable).collect();
        let value: String = lines.join(separator).chars().take(MAX_CHARS).collect();
        self.fields.retain(|(other, _)| other != name);
        if !value.is_empty() {
            self.fields.push((name.to_owned(), value));
        }
    }

    fn set_level(&mut self, scope: &str, level: Level, format: Format) {
        if format == Format::Opus {
            // In 256ths of a decibel. Its specification rules the other tags out.
            let gain = ((OPUS_LUFS - level.lufs) * 256.0).round() as i16;
            self.set(&format!("R128_{scope}_GAIN"), &gain.to_string());
        } else {
            let gain = REPLAY_GAIN_LUFS - level.lufs;
            self.set(&format!("REPLAYGAIN_{scope}_GAIN"), &format!("{gain:+.2} dB"));
            self.set(&format!("REPLAYGAIN_{scope}_PEAK"), &format!("{:.6}", level.peak));
        }
    }

    /// Without the cover, for which FLAC has a block of its own.
    pub(super) fn comments(&self) -> VorbisComments {
        let mut comments = VorbisComments::new();
        comments.set_vendor(PROGRAM.to_owned());
        for (name, value) in &self.fields {
            comments.push(name.clone(), value.clone());
        }
        comments
    }

    pub(super) fn flac_picture(&self) -> Option<Vec<u8>> {
        let cover = self.metadata.cover.as_ref()?;
        Some(cover.picture.as_flac_bytes(cover.shape, false))
    }

    pub(super) fn ogg_comments(&self) -> VorbisComments {
        let mut comments = self.comments();
        if let Some(cover) = &self.metadata.cover {
            let base_64 = cover.picture.as_flac_bytes(cover.shape, true);
            let text = String::from_utf8_lossy(&base_64).into_owned();
            comments.push("METADATA_BLOCK_PICTURE".to_owned(), text);
        }
        comments
    }

    /// The same for the same tags, so that renderings can be compared. It differs between songs,
    /// as it must where Ogg files are joined.
    pub(super) fn ogg_serial(&self) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        for (_, value) in &self.fields {
            hasher.update(value.as_bytes());
        }
        hasher.finalize()
    }

    pub(super) fn id3(&self) -> Id3v2Tag {
        let mut tag = Id3v2Tag::new();
        for (name, value) in &self.fields {
            let number = || value.parse().unwrap_or_default();
            match (name.as_str(), name_in(TagType::Id3v2, name)) {
                ("TRACKNUMBER", _) => tag.set_track(number()),
                ("DISCNUMBER", _) => tag.set_disk(number()),
                ("TRACKTOTAL", _) if tag.track().is_some() => tag.set_track_total(number()),
                ("DISCTOTAL", _) if tag.disk().is_some() => tag.set_disk_total(number()),
                ("COMMENT", _) => tag.set_comment(value.clone()),
                (_, Some(id)) if is_plain_text_frame(id) => {
                    let id = FrameId::Valid(id.into());
                    let frame = TextInformationFrame::new(id, TextEncoding::UTF8, value.clone());
                    tag.insert(Frame::Text(frame));
                }
                _ => _ = tag.insert_user_text(name.clone(), value.clone()),
            }
        }
        if let Some(cover) = &self.metadata.cover {
            tag.insert_picture(Picture::clone(&cover.picture));
        }
        tag
    }

    /// The same tags in WAV's own form, if that can hold them all: it has few names, and no
    /// character set. FFmpeg ignores ID3 where it finds these, so a part would hide the rest.
    pub(super) fn riff_info(&self) -> Option<RiffInfoList> {
        let mut list = RiffInfoList::new();
        for (name, value) in &self.fields {
            if !value.is_ascii() {
                return None;
            }
            match name.as_str() {
                // Of the two names for the track, this is the one that Windows reads.
                "TRACKNUMBER" => list.insert("ITRK".to_owned(), value.clone()),
                "TRACKTOTAL" => {
                    list.insert("ITRK".to_owned(), format!("{}/{value}", list.get("ITRK")?))
                }
                _ => list.insert(name_in(TagType::RiffInfo, name)?.to_owned(), value.clone()),
            }
        }
        Some(list)
    }
}

/// A tag as it is stored, without padding.
pub(super) fn bytes_of(tag: &impl TagExt) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    tag.dump_to(&mut bytes, WriteOptions::new().preferred_padding(0))
        .map_err(|error| Error::request(error).during("cannot store the tags"))?;
    Ok(bytes)
}

fn name_in(format: TagType, vorbis_name: &str) -> Option<&'static str> {
    ItemKey::from_key(TagType::VorbisComments, vorbis_name)?.map_key(format)
}

fn is_plain_text_frame(id: &str) -> bool {
    id.len() == 4 && id.starts_with('T') && !matches!(id, "TIPL" | "TRCK" | "TPOS")
}

/// What it takes to make the same file again: `gaxdeck 0.1.0, exact mixer, 2 loops`.
fn provenance(options: &RenderOptions, renderer: &Renderer) -> String {
    let length = match renderer.passes() {
        _ if options.ending == Ending::LoopPoints && renderer.loop_samples().is_some() => {
            "1 loop with loop points".to_owned()
        }
        Some(1) => "1 loop".to_owned(),
        Some(passes) => format!("{passes} loops"),
        None => "loops to a set length".to_owned(),
    };
    format!("{PROGRAM}, {} mixer, {length}", options.mixer)
}
