//! The driver's functions, and the first bytes by which its known builds show them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::image::Address;

/// A function of the driver. A profile names it in lower case, as in `fx_ex`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Routine {
    New,
    Init,
    Irq,
    Play,
    Jingle,
    Fx,
    FxEx,
    FxParams,
    FxNote,
    StopFx,
    FxStatus,
    FxVolume,
    MusicVolume,
    PauseMusic,
    ResumeMusic,
    /// Shows a function's name and a complaint on the screen, and never returns.
    Assert,
}

/// First bytes, each with the versions that have them. `docs/cartridge.md` gives the sources.
/// They tell the functions apart within the driver. Many are too plain to look for elsewhere.
#[rustfmt::skip]
pub(super) const SIGNATURES: &[(Routine, &[u8])] = {
    use Routine::*;
    &[
        (New, b"\x10\xB5\x04\x1C\x00\x2C\x09\xD1\x02\x48\x03\x49"), // to 2.2
        (New, b"\xF0\xB5\x47\x46\x80\xB4\x81\xB0\x06\x1C\x00\x2E"), // from 2.3
        (Init, b"\xF0\xB5\x57\x46\x4E\x46\x45\x46\xE0\xB4\x83\xB0\x07\x1C\x00\x20\x80\x46"), // 2.01
        (Init, b"\xF0\xB5\x57\x46\x4E\x46\x45\x46\xE0\xB4\x84\xB0\x07\x1C\x00\x20"), // 2.1, 2.2
        (Init, b"\xF0\xB5\x57\x46\x4E\x46\x45\x46\xE0\xB4\x86\xB0\x07\x1C\x00\x20\x05\x90"), // 2.3
        (Init, b"\xF0\xB5\x57\x46\x4E\x46\x45\x46\xE0\xB4\x81\xB0\x07\x1C\x00\x26\x0E\x48"), // 3
        (Init, b"\xF0\xB5\x57\x46\x4E\x46\x45\x46\xE0\xB4\x81\xB0\x07\x1C\x00\x22\x0E\x48"), // ND
        (Irq, b"\x10\xB5\x27\x4C\x23\x68\x19\x68\x26\x48\x81\x42"), // 2.1
        (Irq, b"\xF0\xB5\x3F\x48\x02\x68\x11\x68\x3E\x48\x81\x42"), // 2.2, 2.3
        (Irq, b"\xF0\xB5\x3B\x48\x02\x68\x11\x68\x3A\x48\x81\x42"), // 3
        (Irq, b"\xF0\xB5\x33\x48\x03\x68\x1A\x68\x32\x49\x07\x1C"), // ND
        (Play, b"\x70\xB5\x4C\x4E\x31\x68\x08\x6B\x00\x28\x00\xD1"), // 2.01, 2.1
        (Play, b"\xF0\xB5\x30\x4D\x29\x68\x88\x6B\x00\x28\x00\xD1"), // 2.2
        (Play, b"\xF0\xB5\x81\xB0\x3A\x48\x01\x68\x88\x6B\x00\x28"), // 2.3
        (Play, b"\x70\xB5\x81\xB0\x47\x48\x01\x68\x48\x6D\x00\x28"), // 3
        (Jingle, b"\xF0\xB5\x4F\x46\x46\x46\xC0\xB4\x83\xB0\x81\x46\x0D\x4E\x31\x68"), // 2.01
        (Jingle, b"\xF0\xB5\x4F\x46\x46\x46\xC0\xB4\x85\xB0\x81\x46\x0A\x48\x00\x68"), // 2.3
        (Jingle, b"\xF0\xB5\x47\x46\x80\xB4\x81\xB0\x80\x46"), // 3
        (Fx, b"\xF0\xB5\x07\x1C\x29\x4C\x00\x23\x29\x4A\x10\x68\x01\x69"), // 2.01
        (Fx, b"\xF0\xB5\x06\x1C\x42\x4B\xFF\x2E\x00\xD9\x85\xE0\x00\x24"), // 2.3
        (Fx, b"\xF0\xB5\x07\x1C\x00\x25\x1C\x4C\xFF\x2F\x39\xD8\x00\x22\x1B\x48"), // 3
        (FxEx, b"\xF0\xB5\x47\x46\x80\xB4\x80\x46\x16\x1C\x1F\x1C\x01\x25\x6D\x42\x34\x1C"), // 2.01
        (FxEx, b"\xF0\xB5\x47\x46\x80\xB4\x80\x46\x17\x1C\x1E\x1C\x01\x25\x6D\x42\x3C\x1C"), // 3
        (FxParams, b"\xF0\xB5\x04\x1C\x00\x2C\x09\xD1\x02\x48\x03\x49"), // 2.3, 3
        (FxParams, b"\xF0\xB5\x01\x1C\x00\x29\x35\xD0\x0F\x88\x48\x88"), // ND
        (FxNote, b"\x03\x1C\x0A\x1C\x0B\x48\x82\x42\x12\xD8\x0B\x48"), // 2.01
        (FxNote, b"\x10\xB5\x02\x1C\x0C\x1C\x0E\x48\x84\x42\x16\xD8"), // 3
        (StopFx, b"\x02\x1C\x01\x20\x40\x42\x82\x42\x2A\xD1\x00\x22"), // 2.01
        (StopFx, b"\x10\xB5\x02\x1C\x01\x20\x40\x42\x82\x42\x17\xD1"), // 3
        (FxStatus, b"\x10\xB5\x02\x1C\x00\x2A\x04\xDB\x03\x4C\x23\x68"), // 3
        (FxVolume, b"\x10\xB5\x02\x1C\x0C\x1C\xFF\x2C\x00\xD9\xFF\x24\x01\x20\x40\x42\x82\x42\x29\xD1"), // 2.01
        (FxVolume, b"\x10\xB5\x02\x1C\x0C\x1C\xFF\x2C\x00\xD9\xFF\x24\x01\x20\x40\x42\x82\x42\x15\xD1"), // 3
        (MusicVolume, b"\x10\xB5\x02\x1C\x0C\x1C\xFF\x2C\x00\xD9\xFF\x24\x01\x20\x40\x42\x82\x42\x25\xD1"), // 2
        (MusicVolume, b"\x30\xB5\x02\x1C\x0D\x1C\xFF\x2D\x00\xD9\xFF\x25\x01\x20\x40\x42\x82\x42\x25\xD1"), // 3
        (PauseMusic, b"\x02\x48\x00\x68\x51\x30\x02\x21\x01\x70\x70\x47"), // 2.3
        (PauseMusic, b"\x02\x48\x00\x68\x5A\x30\x02\x21\x01\x70\x70\x47"), // 3
        (ResumeMusic, b"\x02\x48\x00\x68\x51\x30\x00\x21\x01\x70\x70\x47"), // 2.3
        (ResumeMusic, b"\x02\x48\x00\x68\x5A\x30\x00\x21\x01\x70\x70\x47"), // 3
    ]
};

impl Routine {
    /// Without these, nothing can be played.
    pub(super) const ESSENTIAL: [Self; 4] = [Self::New, Self::Init, Self::Irq, Self::Play];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::New => "GAX2_new",
            Self::Init => "GAX2_init",
            Self::Irq => "GAX_irq",
            Self::Play => "GAX_play",
            Self::Jingle => "GAX2_jingle",
            Self::Fx => "GAX_fx",
            Self::FxEx => "GAX_fx_ex",
            Self::FxParams => "GAX2_fx",
            Self::FxNote => "GAX_fx_note",
            Self::StopFx => "GAX_stop_fx",
            Self::FxStatus => "GAX_fx_status",
            Self::FxVolume => "GAX_set_fx_volume",
            Self::MusicVolume => "GAX_set_music_volume",
            Self::PauseMusic => "GAX_pause_music",
            Self::ResumeMusic => "GAX_resume_music",
            Self::Assert => "GAX_ASSERT",
        }
    }

    /// A text that only this function points at, in the builds that have error texts.
    pub(crate) fn text(self) -> Option<&'static [u8]> {
        match self {
            Self::New => Some(b"GAX2_NEW\0"),
            Self::Irq => Some(b"GAX_IRQ\0"),
            Self::Jingle => Some(b"GAX2_JINGLE\0"),
            Self::Fx => Some(b"YOU TRIED TO PLAY A SPEECH FX"),
            Self::FxParams => Some(b"FXPARAMS->FXID IS GAX_DEFAULT"),
            _ => None,
        }
    }

    pub(crate) fn signatures(self) -> impl Iterator<Item = &'static [u8]> {
        SIGNATURES.iter().filter(move |(routine, _)| *routine == self).map(|(_, bytes)| *bytes)
    }
}

/// Where the driver's functions begin: a profile's `[driver]` section. All are Thumb code, so an
/// address may be given with or without its lowest bit.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct EntryPoints(BTreeMap<Routine, Address>);

impl EntryPoints {
    /// Whether no function is named.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Lays a stronger source's addresses over these.
    pub(crate) fn overlay(&mut self, top: Self) {
        self.0.extend(top.0);
    }

    pub(crate) fn get(&self, routine: Routine) -> Option<Address> {
        self.0.get(&routine).map(|address| Address(address.0 & !1))
    }

    pub(crate) fn need(&self, routine: Routine) -> Result<Address> {
        self.get(routine).ok_or_else(|| {
            Error::unsupported(format!("the driver's {} was not found", routine.name()))
        })
    }

    /// Takes `address`, if there is one, unless the function is known already.
    pub(super) fn suggest(&mut self, routine: Routine, address: Option<Address>) {
        if let Some(address) = address {
            self.0.entry(routine).or_insert(address);
        }
    }
}
