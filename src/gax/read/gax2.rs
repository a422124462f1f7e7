//! GAX 1.99 and 2.x: song records, and the nodes and headers that hang from them.

use memchr::memmem;

use super::{FxHeader, Misfit, Misfits, RETIRED, Reader, Recognised, Shape, SongHeader, Tables};
use crate::error::Result;
use crate::gax::{Layout, Reverb, Song, Tap};
use crate::image::{Address, Image, Record};

const NODE_LEN: usize = 28;
/// Of the song record's words after the count, these come before the channels: mixer, clock, jingles.
const FIXED_WORDS: usize = 3;
/// A game has a few jingles. A longer list is not one.
const MAX_JINGLES: u32 = 256;
/// The header of 1.99f, which has a volume but none of the defaults that follow the pointers.
const HEADER_WITHOUT_DEFAULTS: u32 = 24;
/// The header of 2.3 to 2.35, whose last word may point at another mixer.
const LATE_HEADER_LEN: u32 = 32;

/// Three code addresses, a list of children and some data. Its kind follows from where it hangs.
#[derive(Clone, Copy)]
struct Node<'a>(Record<'a, NODE_LEN>);

impl<'a> Node<'a> {
    fn at(image: &'a Image, address: Address) -> Option<Self> {
        let node = Self(image.record(address)?);
        (image.holds_aligned(address) && image.holds_aligned(node.data())).then_some(node)
    }

    /// A trimmed rip has zero for the routine that the driver never calls, and a linker object has
    /// its routines outside the data.
    fn has_code(self) -> bool {
        let thumb =
            |offset| self.0.u32(offset) & 1 == 1 && matches!(self.0.u8(offset + 3), 2 | 3 | 8 | 9);
        thumb(0) && thumb(8) && (thumb(4) || self.0.u32(4) == 0)
    }

    fn children(self, image: &'a Image) -> Option<&'a [u8]> {
        let list = Some(self.0.address(16)).filter(|&list| image.holds_aligned(list))?;
        image.get(list, (self.0.u32(12) as usize).checked_mul(4)?)
    }

    fn data(self) -> Address {
        self.0.address(24)
    }
}

struct Header {
    shape: Shape,
    volume: Option<u16>,
    patterns: Address,
    tables: Tables,
}

impl Header {
    fn at(image: &Image, address: Address) -> Option<Self> {
        let start = image.record::<20>(address)?;
        // Where 2.x has its volume, 1.99 already has pointers; in its effect bank the first is null.
        let short =
            start.u32(8) > 0xFFFF || (start.u32(8) == 0 && start.u16(0) == 0 && start.u32(12) != 0);
        let (layout, offset) = if short { (Layout::Gax199, 8) } else { (Layout::Gax2, 12) };
        let pointers = image.record::<12>(address + offset)?;
        let (instruments, samples) = (pointers.address(4), pointers.address(8));
        // The driver's own silent song has no instrument table, and so drops out here.
        (image.holds_aligned(instruments) && image.holds_aligned(samples)).then(|| Self {
            shape: Shape::of(start),
            volume: (!short).then(|| start.u16(8)),
            patterns: pointers.address(0),
            tables: Tables { instruments, samples, layout: Some(layout) },
        })
    }
}

/// A song record, with the nodes that it names.
struct Tree<'a> {
    words: &'a [u8],
    mixer: Node<'a>,
    clock: Node<'a>,
    clock_address: Address,
    jingle_list: Address,
    channels: Vec<Node<'a>>,
}

impl<'a> Tree<'a> {
    fn at(image: &'a Image, address: Address) -> Option<Self> {
        let record = image.record::<16>(address)?;
        let count = (record.u32(0) as usize).checked_sub(FIXED_WORDS)?;
        if !(1..=Song::MAX_CHANNELS).contains(&count) || record.u32(4) == record.u32(8) {
            return None;
        }
        let (mixer, clock) =
            (Node::at(image, record.address(4))?, Node::at(image, record.address(8))?);
        // The mixer's list is the one that the driver plays.
        let list = mixer.children(image).filter(|list| list.len() == 4 * count)?;
        let channel = |word| Node::at(image, Record(word).address(0));
        Some(Self {
            words: image.get(address, 16 + 4 * count)?,
            mixer,
            clock,
            clock_address: record.address(8),
            jingle_list: record.address(12),
            channels: list.as_chunks::<4>().0.iter().map(channel).collect::<Option<_>>()?,
        })
    }

    fn reverb(&self, image: &Image) -> Reverb {
        let Some(settings) = image.record::<28>(self.mixer.data()) else {
            return Reverb::default();
        };
        let taps =
            [4, 12, 20].map(|at| Tap { delay_ms: settings.u32(at), gain: settings.u32(at + 4) });
        let reverb = Reverb { wet_channels: settings.u32(0), taps, ..Reverb::default() };
        Reverb { memory_ms: reverb.longest_delay_ms(), ..reverb }
    }

    fn jingles(&self, image: &Image) -> Vec<Address> {
        let count = image.word(self.jingle_list).filter(|&count| count <= MAX_JINGLES).unwrap_or(0);
        (1..=count).filter_map(|index| image.pointer(self.jingle_list + 4 * index)).collect()
    }
}

/// The record, if a scan should take it for a song's.
pub(in crate::gax) fn song_record(image: &Image, address: Address) -> Option<Recognised> {
    let tree = Tree::at(image, address)?;
    let header = Header::at(image, tree.clock.data())?;
    if header.shape.channels == usize::from(RETIRED) {
        return None;
    }
    let clock = tree.clock_address.0.to_le_bytes();

    let mut misfits = Misfits::default();
    Shape { channels: tree.channels.len(), ..header.shape }.check(&mut misfits);
    // The driver never reads the header's count, so a trimmed rip may have lost it.
    misfits
        .require([tree.channels.len(), 0].contains(&header.shape.channels), Misfit::ChannelCount);
    misfits.require(image.contains(header.patterns), Misfit::Pointer);
    misfits.require(tree.mixer.children(image) == Some(&tree.words[16..]), Misfit::Links);
    misfits
        .require(tree.jingle_list.0 == 0 || image.holds_aligned(tree.jingle_list), Misfit::Links);
    // The channels share one array of children.
    let follow_clock = tree.channels.iter().all(|channel| channel.children(image) == Some(&clock));
    misfits.require(follow_clock, Misfit::Links);
    for node in [tree.mixer, tree.clock].iter().chain(&tree.channels) {
        misfits.require(node.has_code(), Misfit::Routine);
    }
    misfits.recognise(tree.words)
}

pub(super) fn song(reader: &mut Reader<'_>, address: Address) -> Option<Result<Song>> {
    let image = reader.image;
    let tree = Tree::at(image, address)?;
    let header = Header::at(image, tree.clock.data())?;
    let shape = Some(Shape { channels: tree.channels.len(), ..header.shape })
        .filter(|s| s.is_playable())?;
    let order_lists: Vec<_> = tree.channels.iter().map(|channel| channel.data()).collect();
    let body = SongHeader {
        shape,
        pattern_base: header.patterns,
        order_lists: &order_lists,
        tables: header.tables,
        is_late_gax2: tree.clock.data() + LATE_HEADER_LEN == tree.clock_address,
    };
    let is_late = body.is_late_gax2;
    let song = reader.song_body(address, body);
    Some(song.map(|mut song| {
        song.volume = header.volume.unwrap_or(song.volume);
        let after_pointers = tree.clock.data() + HEADER_WITHOUT_DEFAULTS;
        if header.volume.is_some() && after_pointers != tree.clock_address {
            read_defaults(&mut song, Record(&image.padded(after_pointers)), is_late);
        }
        song.reverb = tree.reverb(image);
        song.jingles = tree.jingles(image);
        let jingles = song.jingles.iter().filter_map(|&jingle| Tree::at(image, jingle));
        let lines = jingles.map(|jingle| jingle.reverb(image).memory_ms);
        song.reverb.jingle_memory_ms = lines.fold(song.reverb.memory_ms, u32::max);
        song
    }))
}

/// The end of a header. Only `is_late` vouches for the last word, where a node may start instead.
fn read_defaults(song: &mut Song, defaults: Record<'_, 8>, is_late: bool) {
    song.rate = defaults.u16(0);
    song.fx_voices = defaults.u8(2);
    match defaults.u8(3) {
        0 => {}
        kilohertz @ 2.. if song.driver.is_at_least_2_3() => {
            song.fx_rate = u16::from(kilohertz).saturating_mul(1000);
        }
        _ => song.half_rate_fx = true,
    }
    if is_late && song.driver.is_at_least_2_3() && defaults.u32(4) != 0 {
        song.has_other_mixer = true;
        let warning =
            "it asks for the driver's other mixer, which only the game's own code plays exactly";
        song.warnings.push(warning.into());
    }
}

/// The mixer node's per-frame routine. No version is known to have more than one.
pub(in crate::gax) fn mixer_routine(image: &Image, song: Address) -> Option<u32> {
    Tree::at(image, song).map(|tree| tree.mixer.0.u32(8))
}

/// The node, if a scan should take it for an effect voice, whose data is the bank.
pub(in crate::gax) fn fx_node(image: &Image, address: Address) -> Option<Recognised> {
    let node = Node::at(image, address)?;
    let header = Header::at(image, node.data())?;
    if node.children(image)? != [0; 4] {
        return None;
    }
    let mut misfits = Misfits::default();
    misfits.require(header.shape.channels == 0, Misfit::ChannelCount);
    misfits.require(node.has_code(), Misfit::Routine);
    // Without code it is only a few pointers, so they must lie as the converter puts them.
    let follows_its_child = node.0.address(16) + 4 == address;
    if node.has_code() || follows_its_child { misfits.recognise(node.0.0) } else { None }
}

/// The bank whose voice list, or whose node, is at `address`.
pub(super) fn fx_tables(image: &Image, address: Address) -> Option<FxHeader> {
    let (list, node) = if fx_node(image, address).is_some() {
        let pointer = address.0.to_le_bytes();
        let list = memmem::find_iter(image.bytes(), &pointer).find(|offset| offset % 4 == 0);
        (list.map_or(address, |offset| image.address_of(offset)), address)
    } else {
        (address, image.pointer(address).filter(|&node| fx_node(image, node).is_some())?)
    };
    let header = Node::at(image, node)?.data();
    Some(FxHeader {
        address: list,
        tables: Header::at(image, header)?.tables,
        // The node's one child lies between the two.
        is_late_gax2: header + LATE_HEADER_LEN + 4 == node,
    })
}
