//! Calls as cue sheets write them: under the driver's names, with -1 for "any", "all" or "none".

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::engine::Call;
use crate::error::{Error, Result};
use crate::gax::{Pitch, Song};
use crate::image::Address;

const UNSET: i32 = -1;

fn unset() -> i32 {
    UNSET
}

/// A song as a sheet names it.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a song's number, or its address like \"0x08001f54\"")]
pub(super) enum SongName {
    Number(usize),
    Address(Address),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "call", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum WrittenCall {
    Fx {
        id: u16,
    },
    FxEx {
        id: u16,
        #[serde(default = "unset")]
        channel: i32,
        #[serde(default)]
        priority: i32,
        #[serde(default = "unset")]
        note: i32,
    },
    FxParams {
        id: u16,
        #[serde(default = "unset")]
        channel: i32,
        #[serde(default = "unset")]
        priority: i32,
        #[serde(default = "unset")]
        note: i32,
        #[serde(default = "unset")]
        volume: i32,
    },
    FxNote {
        channel: i32,
        note: i32,
    },
    StopFx {
        #[serde(default = "unset")]
        channel: i32,
    },
    FxStatus {
        channel: i32,
    },
    FxVolume {
        #[serde(default = "unset")]
        channel: i32,
        volume: i32,
    },
    MusicVolume {
        #[serde(default = "unset")]
        channel: i32,
        volume: i32,
    },
    MasterVolume {
        volume: i32,
    },
    FilterDepth {
        depth: i32,
    },
    SpeedAdjust {
        frames: i8,
    },
    // Empty braces make serde refuse stray keys.
    #[serde(alias = "stop")]
    Pause {},
    Resume {},
    PauseMusic {},
    ResumeMusic {},
    Jingle {
        song: SongName,
    },
    Start {
        song: Option<SongName>,
    },
    BackupFx {
        #[serde(default = "unset")]
        channel: i32,
    },
    RestoreFx {
        #[serde(default = "unset")]
        channel: i32,
    },
}

impl WrittenCall {
    /// Other negative numbers become huge ones, as they do for the driver.
    pub(super) fn resolve(
        &self,
        mut find: impl FnMut(SongName) -> Result<Arc<Song>>,
    ) -> Result<Call> {
        let given = |value: i32| (value != UNSET).then_some(value);
        let unsigned = |value: i32| given(value).map(i32::cast_unsigned);
        Ok(match *self {
            Self::Fx { id } => Call::Fx { id },
            Self::FxEx { id, channel, priority, note } => Call::FxEx {
                id,
                channel: unsigned(channel),
                priority,
                note: given(note).map(Pitch),
            },
            Self::FxParams { id, channel, priority, note, volume } => Call::FxParams {
                id,
                channel: unsigned(channel),
                priority: given(priority),
                note: given(note).map(Pitch),
                volume: unsigned(volume),
            },
            Self::FxNote { channel, note } => {
                Call::FxNote { channel: channel as u32, note: Pitch(note) }
            }
            Self::StopFx { channel } => Call::StopFx { channel: unsigned(channel) },
            Self::FxStatus { channel } => Call::FxStatus { channel: channel as u32 },
            Self::FxVolume { channel, volume } => {
                Call::FxVolume { channel: unsigned(channel), volume: volume as u32 }
            }
            Self::MusicVolume { channel, volume } => {
                Call::MusicVolume { channel: unsigned(channel), volume: volume as u32 }
            }
            Self::MasterVolume { volume } => Call::MasterVolume { volume: volume as u32 },
            Self::FilterDepth { depth } => Call::FilterDepth { depth: depth as u32 },
            Self::SpeedAdjust { frames } => Call::SpeedAdjust { frames },
            Self::Pause {} => Call::Pause,
            Self::Resume {} => Call::Resume,
            Self::PauseMusic {} => Call::PauseMusic,
            Self::ResumeMusic {} => Call::ResumeMusic,
            Self::Jingle { song } => Call::Jingle { song: find(song)? },
            Self::Start { song } => Call::Start { song: song.map(find).transpose()? },
            Self::BackupFx { channel } => Call::BackupFx { channel: unsigned(channel) },
            Self::RestoreFx { channel } => Call::RestoreFx { channel: unsigned(channel) },
        })
    }

    /// The first driver version, in hundredths, that has this call.
    pub(super) fn first_version(&self) -> u16 {
        match self {
            Self::FxParams { .. }
            | Self::FxStatus { .. }
            | Self::PauseMusic {}
            | Self::ResumeMusic {} => 300,
            Self::BackupFx { .. } | Self::RestoreFx { .. } => 303,
            Self::SpeedAdjust { .. } => 305,
            _ => 0,
        }
    }

    /// The effect that this call starts.
    pub(super) fn effect(&self) -> Option<u16> {
        match *self {
            Self::Fx { id } | Self::FxEx { id, .. } | Self::FxParams { id, .. } => Some(id),
            _ => None,
        }
    }
}

impl From<&Call> for WrittenCall {
    fn from(call: &Call) -> Self {
        let signed = |value: Option<u32>| value.map_or(UNSET, u32::cast_signed);
        let pitch = |note: Option<Pitch>| note.map_or(UNSET, |note| note.0);
        let name = |song: &Arc<Song>| SongName::Address(song.address);
        match *call {
            Call::Fx { id } => Self::Fx { id },
            Call::FxEx { id, channel, priority, note } => {
                Self::FxEx { id, channel: signed(channel), priority, note: pitch(note) }
            }
            Call::FxParams { id, channel, priority, note, volume } => Self::FxParams {
                id,
                channel: signed(channel),
                priority: priority.unwrap_or(UNSET),
                note: pitch(note),
                volume: signed(volume),
            },
            Call::FxNote { channel, note } => {
                Self::FxNote { channel: channel as i32, note: note.0 }
            }
            Call::StopFx { channel } => Self::StopFx { channel: signed(channel) },
            Call::FxStatus { channel } => Self::FxStatus { channel: channel as i32 },
            Call::FxVolume { channel, volume } => {
                Self::FxVolume { channel: signed(channel), volume: volume as i32 }
            }
            Call::MusicVolume { channel, volume } => {
                Self::MusicVolume { channel: signed(channel), volume: volume as i32 }
            }
            Call::MasterVolume { volume } => Self::MasterVolume { volume: volume as i32 },
            Call::FilterDepth { depth } => Self::FilterDepth { depth: depth as i32 },
            Call::SpeedAdjust { frames } => Self::SpeedAdjust { frames },
            Call::Pause => Self::Pause {},
            Call::Resume => Self::Resume {},
            Call::PauseMusic => Self::PauseMusic {},
            Call::ResumeMusic => Self::ResumeMusic {},
            Call::Jingle { ref song } => Self::Jingle { song: name(song) },
            Call::Start { ref song } => Self::Start { song: song.as_ref().map(name) },
            Call::BackupFx { channel } => Self::BackupFx { channel: signed(channel) },
            Call::RestoreFx { channel } => Self::RestoreFx { channel: signed(channel) },
        }
    }
}

/// One of a sheet's `events`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct WrittenEvent {
    pub(super) frame: u64,
    #[serde(default, skip_serializing)]
    #[allow(
        dead_code,
        reason = "a record of what the driver returned, which never steers the output"
    )]
    returns: serde::de::IgnoredAny,
    #[serde(default, skip_serializing)]
    #[allow(dead_code, reason = "for people to read")]
    about: serde::de::IgnoredAny,
    #[serde(flatten)]
    pub(super) call: WrittenCall,
}

impl WrittenEvent {
    pub(super) fn new(frame: u64, call: &Call) -> Self {
        Self {
            frame,
            returns: serde::de::IgnoredAny,
            about: serde::de::IgnoredAny,
            call: call.into(),
        }
    }
}

pub(super) fn parse_error(error: &serde_json::Error) -> Error {
    Error::malformed(format!("not a cue sheet: {error}"))
}
