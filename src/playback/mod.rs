//! Sound on a device.
//!
//! | Thread | Does | May wait for |
//! |---|---|---|
//! | the caller's | sends commands, reads snapshots, and builds the deck of each load | nothing |
//! | `loader` | builds decks for seeks and changes of mixer, speed or rate; frees old ones | the allocator |
//! | `mixing` | mixes the decks into a ring of samples | nothing |
//! | the stream's | copies from that ring to the device | the device |
//! | `device` | opens, starts, stops and watches the stream, and looks for a missing device | the device |
//!
//! # What runs in real time
//!
//! The mixing thread and the device's callback never allocate or free memory, wait for a lock, or
//! do I/O. All that they exchange passes through rings and atomics, and their only system calls
//! put a thread to sleep or wake one. Tests count their allocations. Both ask for real-time
//! priority, and do without it quietly. With a PulseAudio or PipeWire server the stream's thread
//! stands in for a callback, and so also reads and writes the server's socket.
//!
//! There are two exceptions. A [`Call`](crate::engine::Call) that starts another song or a jingle
//! allocates that song's channels, and a cartridge's code that fails allocates its message.

mod deck;
mod device;
mod feed;
mod lead;
mod loader;
mod mixing;
mod player;
mod score;
mod shared;
mod smoother;
mod snapshot;

pub use device::{DeviceChoice, DeviceInfo, DeviceOptions, Output, devices};
pub use player::Player;
pub use snapshot::{Snapshot, VoiceView};

/// A left and a right sample.
type Stereo = [f32; 2];
