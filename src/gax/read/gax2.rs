//! GAX 1.99 and 2.x: song records, and the nodes and headers that hang from them.

use memchr::memmem;

use super::{Reader, Shape, Tables};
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

/// Three code addresses, a list of children and some data. Its kind follows from where it hangs.
#[derive(Clone, Copy)]
struct Node<'a>(Record<'a, NODE_LEN>);

impl<'a> Node<'a> {
    fn at(image: &'a Image, address: Address) -> Option<Self> {
        let node = Self(image.record(address).filter(|_| image.holds_aligned(address))?);
        image.holds_aligned(node.data()).then_some(node)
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

/// The record's bytes, if a scan should take them for a song.
pub(in crate::gax) fn song_record(image: &Image, address: Address) -> Option<&[u8]> {
    let tree = Tree::at(image, address)?;
    let header = Header::at(image, tree.clock.data())?;
    let clock = tree.clock_address.0.to_le_bytes();
    let fits = tree.mixer.children(image) == Some(&tree.words[16..])
        && [tree.mixer, tree.clock].iter().chain(&tree.channels).all(|node| node.has_code())
        && tree.channels.iter().all(|channel| channel.children(image) == Some(&clock))
        && (tree.jingle_list.0 == 0 || image.holds_aligned(tree.jingle_list))
        // The driver never reads the header's count, so a trimmed rip may have lost it.
        && [tree.channels.len(), 0].contains(&header.shape.channels)
        && Shape { channels: tree.channels.len(), ..header.shape }.is_playable()
        && image.contains(header.patterns);
    fits.then_some(tree.words)
}

pub(super) fn song(reader: &mut Reader<'_>, address: Address) -> Option<Result<Song>> {
    let image = reader.image;
    let tree = Tree::at(image, address)?;
    let header = Header::at(image, tree.clock.data())?;
    let shape = Some(Shape { channels: tree.channels.len(), ..header.shape })
        .filter(|s| s.is_playable())?;
    let order_lists: Vec<_> = tree.channels.iter().map(|channel| channel.data()).collect();
    let song = reader.song_body(address, shape, header.patterns, &order_lists, header.tables);
    Some(song.map(|mut song| {
        song.volume = header.volume.unwrap_or(song.volume);
        let after_pointers = tree.clock.data() + HEADER_WITHOUT_DEFAULTS;
        let has_defaults = header.volume.is_some() && after_pointers != tree.clock_address;
        if let Some(defaults) = image.record::<4>(after_pointers).filter(|_| has_defaults) {
            song.rate = defaults.u16(0);
            song.fx_voices = defaults.u8(2);
            song.half_rate_fx = defaults.u8(3) != 0;
        }
        song.reverb = tree.reverb(image);
        song.jingles = tree.jingles(image);
        let jingles = song.jingles.iter().filter_map(|&jingle| Tree::at(image, jingle));
        let lines = jingles.map(|jingle| jingle.reverb(image).memory_ms);
        song.reverb.jingle_memory_ms = lines.fold(song.reverb.memory_ms, u32::max);
        song
    }))
}

/// The mixer node's per-frame routine. No version is known to have more than one.
pub(in crate::gax) fn mixer_routine(image: &Image, song: Address) -> Option<u32> {
    Tree::at(image, song).map(|tree| tree.mixer.0.u32(8))
}

/// The node's bytes, if a scan should take them for an effect voice, whose data is the bank.
pub(in crate::gax) fn fx_node(image: &Image, address: Address) -> Option<&[u8]> {
    fx_voice(image, address).map(|(node, _)| &node.0.0[..])
}

fn fx_voice(image: &Image, address: Address) -> Option<(Node<'_>, Tables)> {
    let node = Node::at(image, address).filter(|node| node.has_code())?;
    let header = Header::at(image, node.data())?;
    (node.children(image)? == [0; 4] && header.shape.channels == 0).then_some((node, header.tables))
}

/// The voice list's address and the bank's tables, given the address of that list or of its node.
pub(super) fn fx_tables(image: &Image, address: Address) -> Option<(Address, Tables)> {
    let Some((_, tables)) = fx_voice(image, address) else {
        return fx_voice(image, image.pointer(address)?).map(|(_, tables)| (address, tables));
    };
    let pointer = address.0.to_le_bytes();
    let list = memmem::find_iter(image.bytes(), &pointer).find(|offset| offset % 4 == 0);
    Some((list.map_or(address, |offset| image.address_of(offset)), tables))
}
