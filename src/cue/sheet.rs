//! Cue sheets: a [`Cue`] as a JSON file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::json::{SongName, WrittenCall, WrittenEvent, parse_error};
use super::{Cue, Event};
use crate::engine::{Flags, Params, Setup};
use crate::error::{Error, Result};
use crate::gax::{Contents, Driver, FxBank, Generation, Reader, Song};
use crate::image::{Address, Image};
use crate::stored;

const FORMAT: u32 = 1;
const MAX_FRAMES: u64 = Cue::MAX_FRAMES;

/// A cue sheet, read but not yet tied to the file that it names.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sheet {
    format: Option<u64>,
    #[serde(default, skip_serializing)]
    #[allow(dead_code, reason = "for people to read")]
    about: IgnoredAny,
    #[serde(skip_serializing_if = "Option::is_none")]
    image: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    driver: Option<Driver>,
    #[serde(skip_serializing_if = "Option::is_none")]
    song: Option<SongName>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fx_bank: Option<Address>,
    #[serde(default)]
    params: Params,
    #[serde(skip_serializing_if = "Option::is_none")]
    frames: Option<u64>,
    #[serde(default)]
    events: Vec<WrittenEvent>,
    #[serde(default, skip_serializing)]
    #[allow(dead_code, reason = "a record of the driver's output, which never steers ours")]
    expect: IgnoredAny,
}

impl Sheet {
    /// Reads a sheet from its text.
    pub fn parse(json: &str) -> Result<Self> {
        // The version comes first, since a later format may have keys that this one refuses.
        #[derive(Deserialize)]
        #[serde(expecting = "an object with keys such as `image`, `song` and `events`")]
        struct Versioned {
            format: Option<u64>,
        }
        let Versioned { format } =
            serde_json::from_str(json).map_err(|error| parse_error(&error))?;
        stored::check_format("cue sheet", format, FORMAT)?;
        let sheet: Self = serde_json::from_str(json).map_err(|error| parse_error(&error))?;
        let last = sheet.events.iter().map(|event| event.frame).chain(sheet.frames).max();
        match last {
            Some(frame) if frame > MAX_FRAMES => Err(Error::limit(format!(
                "frame {frame} is past the limit of {MAX_FRAMES} frames (24 hours)"
            ))),
            _ => Ok(sheet),
        }
    }

    /// The sheet for `cue`, whose songs and effects are in the file `image`.
    pub fn of(cue: &Cue, image: impl Into<PathBuf>) -> Self {
        let Setup { song, fx_bank, params } = &cue.setup;
        Self {
            format: Some(FORMAT.into()),
            about: IgnoredAny,
            image: Some(image.into()),
            driver: cue.driver().cloned(),
            song: song.as_ref().map(|song| SongName::Address(song.address)),
            fx_bank: fx_bank.as_ref().map(|bank| bank.address),
            params: params.clone(),
            frames: cue.frames,
            events: cue
                .events
                .iter()
                .map(|event| WrittenEvent::new(event.frame, &event.call))
                .collect(),
            expect: IgnoredAny,
        }
    }

    /// The sheet's text.
    ///
    /// # Errors
    /// If the path of its image is not UTF-8, which JSON cannot hold.
    pub fn to_json(&self) -> Result<String> {
        let json = serde_json::to_string_pretty(self).map_err(Error::unsupported)?;
        Ok(json + "\n")
    }

    /// The file that holds the music. Without one the sheet is for the built-in demo.
    pub fn image(&self) -> Option<&Path> {
        self.image.as_deref()
    }

    pub(crate) fn set_image(&mut self, image: PathBuf) {
        self.image = Some(image);
    }

    /// The version that the sheet asks for. Open [`Self::image`] with it.
    pub fn driver(&self) -> Option<&Driver> {
        self.driver.as_ref()
    }

    /// Ties the sheet to what its file holds. `songs` are in the order of their numbers; an address
    /// that is in neither list is read from `image`.
    pub fn resolve(
        &self,
        image: &Image,
        songs: &[Arc<Song>],
        fx_banks: &[Arc<FxBank>],
    ) -> Result<Cue> {
        let mut reader = Reader::new(image, self.driver());
        let listed_bank = |address| fx_banks.iter().find(|bank| bank.address == address).cloned();
        let fx_bank = self
            .fx_bank
            .map(|address| {
                listed_bank(address).map_or_else(|| reader.fx_bank(address).map(Arc::new), Ok)
            })
            .transpose()?;
        let mut named = NamedSongs::new(songs, reader);
        let mut find = |name| named.find(name);
        let song = self.song.map(&mut find).transpose()?;
        let events = self.events.iter().map(|event| {
            let call = event
                .call
                .resolve(&mut find)
                .map_err(|error| error.during(format_args!("frame {}", event.frame)))?;
            Ok(Event { frame: event.frame, call })
        });
        let events = events.collect::<Result<_>>()?;
        Ok(Cue {
            setup: Setup { song, fx_bank, params: self.params.clone() },
            events,
            frames: self.frames,
        })
    }

    /// What in the sheet will not sound as its author is likely to expect, once for each kind of thing.
    pub fn warnings(&self, cue: &Cue) -> Vec<String> {
        let first = |what: &str, applies: &dyn Fn(&WrittenEvent) -> bool| {
            self.events
                .iter()
                .find(|event| applies(event))
                .map(|event| format!("frame {}: {what}", event.frame))
        };
        let fx_bank = cue.setup.fx_bank.as_ref();
        let starts = |event: &WrittenEvent, test: &dyn Fn(u16) -> bool| {
            event.call.effect().is_some_and(test)
        };
        let is_blank = |id: u16| {
            fx_bank
                .is_some_and(|fx| u8::try_from(id).is_ok_and(|id| fx.bank.instrument(id).is_none()))
        };
        let has_filter = cue.setup.params.flags.contains(Flags::LOWPASS)
            && cue.driver().is_some_and(|driver| driver.generation() == Generation::Gax2);
        [
            first("no effect can play, because the sheet names no `fx_bank`", &|event| {
                starts(event, &|_| fx_bank.is_none())
            }),
            first("the bank has no such effect", &|event| starts(event, &is_blank)),
            first(
                "numbers from 256 up are speech, which is not played but by the cartridge mixer",
                &|event| starts(event, &|id| id > 255),
            ),
            first("the original of this driver version lacks this call", &|event| {
                cue.driver().is_some_and(|driver| !driver.is_at_least(event.call.first_version()))
            }),
            first("only GAX 2 with the flag `lowpass` has a filter", &|event| {
                !has_filter && matches!(event.call, WrittenCall::FilterDepth { depth: 1.. })
            }),
            first("this call comes after the sheet's last frame", &|event| {
                self.frames.is_some_and(|end| event.frame >= end)
            }),
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}

/// The songs that a sheet may name: those that were listed, and any that an address leads to.
struct NamedSongs<'a> {
    listed: &'a [Arc<Song>],
    by_address: HashMap<Address, Arc<Song>>,
    reader: Reader<'a>,
}

impl<'a> NamedSongs<'a> {
    fn new(listed: &'a [Arc<Song>], reader: Reader<'a>) -> Self {
        // A game of several files can have two songs at one address, and the first is meant.
        let by_address = listed.iter().rev().map(|song| (song.address, Arc::clone(song))).collect();
        Self { listed, by_address, reader }
    }

    fn find(&mut self, name: SongName) -> Result<Arc<Song>> {
        match name {
            SongName::Number(number) => {
                self.listed.get(number.wrapping_sub(1)).cloned().ok_or_else(|| {
                    let count = self.listed.len();
                    Error::request(format!("there is no song {number}: the songs are 1 to {count}"))
                })
            }
            SongName::Address(address) => self.at(address),
        }
    }

    fn at(&mut self, address: Address) -> Result<Arc<Song>> {
        if let Some(song) = self.by_address.get(&address) {
            return Ok(Arc::clone(song));
        }
        if self.by_address.len() >= Contents::MAX_SONGS {
            return Err(Error::limit(format!("over the limit of {} songs", Contents::MAX_SONGS)));
        }
        let song = Arc::new(self.reader.song(address)?);
        self.by_address.insert(address, Arc::clone(&song));
        Ok(song)
    }
}

impl Cue {
    fn driver(&self) -> Option<&Driver> {
        let of_bank = self.setup.fx_bank.as_ref().map(|bank| &bank.driver);
        self.setup.song.as_ref().map(|song| &song.driver).or(of_bank)
    }
}
