//! Whole files: a cartridge image that holds only data, and a `.gax` file.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::{BankDraft, Draft, Engine, SongDraft, Tables, Writer, gax2, gax3, score};
use crate::error::Result;
use crate::gax::{Driver, Generation};
use crate::header;
use crate::image::{Address, Image};

/// An ARM branch to itself: there is nothing to run.
const ENTRY_POINT: u32 = 0xEAFF_FFFE;

/// The names in a cartridge's header, in printable ASCII.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Label {
    pub(crate) title: String,
    /// Profiles go by it.
    pub(crate) code: String,
}

impl Label {
    pub(crate) fn is_printable(byte: u8) -> bool {
        (b' '..=b'~').contains(&byte)
    }

    /// Empty for an image that is not a cartridge's.
    pub(crate) fn of(image: &Image) -> Self {
        if image.base() != Address::CARTRIDGE {
            return Self::default();
        }
        Self {
            title: header::title(image).unwrap_or_default().into(),
            code: header::code(image).unwrap_or_default().into(),
        }
    }

    fn write(&self, out: &mut Writer) {
        let mut fields = format!("{:\0<12.12}{:\0<4.4}00", self.title, self.code).into_bytes();
        fields.push(0x96);
        fields.extend([0; 10]);
        let check = fields.iter().fold(0x19_u8.wrapping_neg(), |sum, &byte| sum.wrapping_sub(byte));
        out.words([ENTRY_POINT]);
        out.fill(0, header::TITLE.start - 4);
        out.bytes(&fields);
        out.bytes(&[check, 0, 0]);
    }
}

/// The length of what [`song`] gives.
pub(crate) fn record_len(generation: Generation, channels: usize) -> usize {
    match generation {
        Generation::Gax2 => gax2::record_len(channels),
        Generation::Gax3 => gax3::HEADER_LEN,
    }
}

/// Writes a song whose bank is at `tables`, all but the record whose address a game hands to the
/// driver. That may lie anywhere, and is returned.
pub(crate) fn song(
    out: &mut Writer,
    song: &SongDraft,
    tables: Tables,
    driver: &Driver,
    engine: &Engine,
) -> Result<Vec<u8>> {
    let body = score::write(out, song)?;
    Ok(match driver.generation() {
        Generation::Gax2 => gax2::song(out, song, &body, tables, driver, engine),
        Generation::Gax3 => gax3::song_header(song, &body, tables),
    })
}

pub(crate) fn cartridge(draft: &Draft, label: &Label) -> Result<Image> {
    let mut file = File::new(Address::CARTRIDGE, true);
    label.write(&mut file.out);
    file.draft(draft)?;
    Ok(Image::new(Address::CARTRIDGE, file.out.finish()?))
}

/// `draft` must be for GAX 3.01 or later. Such a file holds either songs or effects.
pub(crate) fn gax_file(draft: &Draft) -> Result<Image> {
    let mut file = File::new(Address(0), false);
    file.out.bytes(b"GAX!");
    let list = file.out.words(vec![0; draft.songs.len() + draft.effects.len()]);
    file.draft(draft)?;
    for (index, &header) in (0..).zip(file.songs.iter().chain(&file.fx_banks)) {
        file.out.set(list + 4 * index, header);
    }
    Ok(Image::new(Address(0), file.out.finish()?))
}

struct File {
    out: Writer,
    has_banners: bool,
    /// The version that the last banner names.
    announced: Option<Driver>,
    songs: Vec<Address>,
    fx_banks: Vec<Address>,
}

impl File {
    fn new(base: Address, has_banners: bool) -> Self {
        let out = Writer::new(base);
        Self { out, has_banners, announced: None, songs: Vec::new(), fx_banks: Vec::new() }
    }

    fn draft(&mut self, draft: &Draft) -> Result<()> {
        let mut effects = draft.effects.iter();
        let mut written = BTreeMap::new();
        for it in &draft.songs {
            let bank = &draft.banks[it.bank];
            if let Entry::Vacant(entry) = written.entry(it.bank) {
                entry.insert(bank.write(&mut self.out));
                // Readers pair a song with the nearest effects, so each set goes beside its songs.
                if let Some(effects) = effects.next() {
                    self.effects(effects);
                }
            }
            let tables = written[&it.bank];
            self.announce(&bank.driver);
            let record = song(&mut self.out, it, tables, &bank.driver, &Engine::ABSENT)?;
            self.songs.push(self.out.record(&record));
        }
        for remaining in effects {
            self.effects(remaining);
        }
        self.jingle_lists(draft);
        Ok(())
    }

    fn effects(&mut self, bank: &BankDraft) {
        let tables = bank.write(&mut self.out);
        self.announce(&bank.driver);
        self.fx_banks.push(match bank.driver.generation() {
            Generation::Gax2 => gax2::fx_bank(&mut self.out, tables, &bank.driver),
            Generation::Gax3 => gax3::fx_bank(&mut self.out, tables),
        });
    }

    /// Versions that share a layout can be told apart only by a banner.
    fn announce(&mut self, driver: &Driver) {
        if self.has_banners && self.announced.as_ref() != Some(driver) {
            let banner = format!("GAX Sound Engine {driver} (data only, packed by gaxdeck)\0");
            self.out.bytes(banner.as_bytes());
            self.announced = Some(driver.clone());
        }
    }

    fn jingle_lists(&mut self, draft: &Draft) {
        let mut written = BTreeMap::new();
        for (song, &record) in draft.songs.iter().zip(&self.songs) {
            if draft.banks[song.bank].driver.generation() == Generation::Gax2 {
                let jingles = song.jingles.iter().map(|&jingle| self.songs[jingle].0);
                let words = [song.jingles.len() as u32].into_iter().chain(jingles);
                let list = *written.entry(&song.jingles).or_insert_with(|| self.out.words(words));
                self.out.set(record + gax2::JINGLE_LIST, list);
            }
        }
    }
}
