//! A stream on a sound server, and the thread that feeds it.
//!
//! The server offers room for the longest lead, and grants more as it plays. The stream uses only
//! as much as the present lead calls for, so the lead can change without a word to the server.

use std::io::{Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant, SystemTime};

use pulseaudio::protocol::stream::{BufferAttr, StreamFlags};
use pulseaudio::protocol::{self, Command, DESCRIPTOR_SIZE, Prop, Props, ProtocolError};
use rustix::event::{PollFd, PollFlags, Timespec};

use super::{NAME, Server, name_of};
use crate::playback::Stereo;
use crate::playback::device::{Order, Stream};
use crate::playback::shared::{Shared, ask_for_priority};

type Result<T> = std::result::Result<T, ProtocolError>;

const SAMPLE_BYTES: usize = size_of::<Stereo>();
/// More than the longest lead.
const ROOM_MS: u32 = 1250;
/// The sink holds one period and asks a period at a time.
const PERIODS_PER_LEAD: u32 = 5;
const MAX_PERIOD_MS: u32 = 25;
/// The ring holds this part of the lead. The rest is safer in the server, which needs none of our
/// threads to play it.
const RING_PARTS: usize = 8;
/// How soon the ring is looked at again when it had too little.
const HUNGRY_WAIT: Duration = Duration::from_millis(1);
const IDLE_WAIT: Duration = Duration::from_millis(10);
const STOPPED_WAIT: Duration = Duration::from_millis(250);
const LATENCY_INTERVAL: Duration = Duration::from_millis(500);
/// A larger figure is a sink's mistake, and would freeze the display.
const MAX_SINK_LATENCY: Duration = Duration::from_millis(800);
/// The tags by which replies are known.
const CORK_TAG: u32 = 1;
const LATENCY_TAG: u32 = 2;

pub(super) struct ServerStream {
    socket: UnixStream,
    state: Arc<State>,
    sink_index: u32,
    thread: JoinHandle<()>,
}

struct State {
    is_running: AtomicBool,
    sink_index: AtomicU32,
    is_lost: AtomicBool,
}

impl ServerStream {
    /// Also returns the index of the sink that the server chose.
    pub(super) fn open(
        mut server: Server,
        sink_index: Option<u32>,
        rate: u32,
        order: &Order<'_>,
    ) -> Result<(Self, u32)> {
        let period_ms = (order.shortest_lead_ms / PERIODS_PER_LEAD).min(MAX_PERIOD_MS);
        let create = Command::CreatePlaybackStream(parameters(sink_index, rate, period_ms));
        let reply: protocol::CreatePlaybackStreamReply = server.ask(&create)?;
        let socket = server.socket.get_ref().try_clone()?;
        let state = Arc::new(State {
            is_running: AtomicBool::new(false),
            sink_index: AtomicU32::new(reply.sink_index),
            is_lost: AtomicBool::new(false),
        });
        let feeder = Feeder {
            server,
            shared: Arc::clone(order.shared),
            state: Arc::clone(&state),
            channel: reply.channel,
            rate,
            buffer: reply.buffer_attr,
            granted_bytes: reply.requested_bytes as usize,
            sink_latency: 0,
            is_running: false,
            next_latency_query: Instant::now(),
            message: Vec::with_capacity(DESCRIPTOR_SIZE + reply.buffer_attr.target_length as usize),
        };
        let thread = thread::Builder::new().name("stream".into()).spawn(move || feeder.run())?;
        Ok((Self { socket, state, sink_index: reply.sink_index, thread }, reply.sink_index))
    }
}

fn parameters(
    sink_index: Option<u32>,
    rate: u32,
    period_ms: u32,
) -> protocol::PlaybackStreamParams {
    let bytes_of = |ms: u32| ms * rate / 1000 * SAMPLE_BYTES as u32;
    let mut props = Props::new();
    props.set(Prop::MediaName, NAME);
    protocol::PlaybackStreamParams {
        sink_index,
        sample_spec: protocol::SampleSpec {
            format: protocol::SampleFormat::Float32Le,
            channels: 2,
            sample_rate: rate,
        },
        channel_map: protocol::ChannelMap::stereo(),
        buffer_attr: BufferAttr {
            target_length: bytes_of(ROOM_MS),
            minimum_request_length: bytes_of(period_ms),
            pre_buffering: bytes_of(2 * period_ms),
            ..BufferAttr::default()
        },
        flags: StreamFlags {
            start_corked: true,
            // The sink's own latency is then one request, whatever the stream's length.
            early_requests: true,
            // When a sink that was chosen goes, the stream must not play on elsewhere unasked.
            no_move: sink_index.is_some(),
            ..StreamFlags::default()
        },
        props,
        ..Default::default()
    }
}

impl Stream for ServerStream {
    fn set_running(&mut self, is_running: bool) {
        self.state.is_running.store(is_running, Release);
        self.thread.thread().unpark();
    }

    fn is_lost(&self) -> bool {
        self.state.is_lost.load(Relaxed)
    }

    fn take_new_name(&mut self) -> Option<String> {
        let index = self.state.sink_index.load(Relaxed);
        if index == self.sink_index {
            return None;
        }
        self.sink_index = index;
        let (sinks, _) = Server::connect().ok()??.sinks().ok()?;
        sinks.iter().find(|sink| sink.index == index).map(name_of)
    }
}

impl Drop for ServerStream {
    fn drop(&mut self) {
        // The thread ends at its next read. If this fails, it already has.
        let _ = self.socket.shutdown(Shutdown::Both);
        self.thread.thread().unpark();
    }
}

struct Feeder {
    server: Server,
    shared: Arc<Shared>,
    state: Arc<State>,
    channel: u32,
    rate: u32,
    buffer: BufferAttr,
    /// What the server has asked for and has not been sent. The rest of its room is full.
    granted_bytes: usize,
    /// In samples.
    sink_latency: usize,
    is_running: bool,
    next_latency_query: Instant,
    /// Holds each message in turn, so that none needs memory of its own.
    message: Vec<u8>,
}

impl Feeder {
    fn run(mut self) {
        ask_for_priority();
        while self.turn().is_ok() {}
        self.state.is_lost.store(true, Relaxed);
        self.shared.keeper.ring();
    }

    fn turn(&mut self) -> Result<()> {
        let is_to_run = self.state.is_running.load(Acquire);
        let mut wait = Duration::ZERO;
        if is_to_run {
            wait = if self.send_samples()? { IDLE_WAIT } else { HUNGRY_WAIT };
            self.ask_for_latency()?;
        }
        if is_to_run != self.is_running {
            self.is_running = is_to_run;
            let cork = protocol::CorkStreamParams { channel: self.channel, cork: !is_to_run };
            self.send(CORK_TAG, &Command::CorkPlaybackStream(cork))?;
        } else if !is_to_run {
            thread::park_timeout(STOPPED_WAIT);
        }
        while self.has_message(wait)? {
            self.receive()?;
            wait = Duration::ZERO;
        }
        Ok(())
    }

    /// Tops the server up. Says whether that is all that it will get for now.
    fn send_samples(&mut self) -> Result<bool> {
        let feed = &self.shared.feed;
        let period = self.buffer.minimum_request_length as usize / SAMPLE_BYTES;
        let ring_share = (feed.lead() / RING_PARTS).max(period);
        // A sink with a long latency of its own has a long period, which the lead has to yield to.
        let least = (period * 5 / 2).max(self.buffer.pre_buffering as usize / SAMPLE_BYTES);
        let server_share = feed.lead().saturating_sub(ring_share + period).max(least);
        let room = self.buffer.target_length as usize;
        let queued = room.saturating_sub(self.granted_bytes) / SAMPLE_BYTES;
        let wanted = server_share.saturating_sub(queued).min(self.granted_bytes / SAMPLE_BYTES);

        self.message.clear();
        self.message.resize(DESCRIPTOR_SIZE, 0);
        let given = feed.take(wanted, |sample| {
            for value in sample {
                self.message.extend(value.clamp(-1.0, 1.0).to_le_bytes());
            }
        });
        if given > 0 {
            let descriptor = protocol::Descriptor {
                length: (given * SAMPLE_BYTES) as u32,
                channel: self.channel,
                offset: 0,
                flags: protocol::DescriptorFlags::empty(),
            };
            protocol::write_descriptor(&mut &mut self.message[..DESCRIPTOR_SIZE], &descriptor)?;
            self.server.socket.get_mut().write_all(&self.message)?;
            self.granted_bytes -= given * SAMPLE_BYTES;
        }
        feed.refill(ring_share + (wanted - given), queued + given + self.sink_latency);
        Ok(given == wanted || !feed.is_wanted())
    }

    fn ask_for_latency(&mut self) -> Result<()> {
        if Instant::now() < self.next_latency_query {
            return Ok(());
        }
        self.next_latency_query = Instant::now() + LATENCY_INTERVAL;
        let query = protocol::LatencyParams { channel: self.channel, now: SystemTime::now() };
        self.send(LATENCY_TAG, &Command::GetPlaybackLatency(query))
    }

    fn send(&mut self, tag: u32, command: &Command) -> Result<()> {
        self.message.clear();
        protocol::encode_command_message(&mut self.message, tag, command, self.server.version)?;
        Ok(self.server.socket.get_mut().write_all(&self.message)?)
    }

    fn has_message(&self, wait: Duration) -> Result<bool> {
        if !self.server.socket.buffer().is_empty() {
            return Ok(true);
        }
        let mut sockets = [PollFd::new(self.server.socket.get_ref(), PollFlags::IN)];
        let timeout = Timespec { tv_sec: 0, tv_nsec: wait.subsec_nanos().into() };
        match rustix::event::poll(&mut sockets, Some(&timeout)) {
            Ok(ready) => Ok(ready > 0),
            Err(rustix::io::Errno::INTR) => Ok(false),
            Err(error) => Err(ProtocolError::Io(error.into())),
        }
    }

    fn receive(&mut self) -> Result<()> {
        let version = self.server.version;
        let descriptor = protocol::read_descriptor(&mut self.server.socket)?;
        self.message.clear();
        self.server
            .socket
            .by_ref()
            .take(descriptor.length.into())
            .read_to_end(&mut self.message)?;
        let mut body = &self.message[..];
        // A server may tell of things that this client has never heard of.
        let Ok((tag, command)) = Command::read_tag_prefixed(&mut body, version) else {
            return Ok(());
        };
        match command {
            Command::Request(request) => self.granted_bytes += request.length as usize,
            Command::Underflow(_) => self.shared.feed.note_gap(),
            Command::Reply if tag == LATENCY_TAG => {
                let reply: protocol::PlaybackLatency =
                    protocol::TagStructReader::new(&mut body, version).read()?;
                let latency = Duration::from_micros(reply.sink_usec).min(MAX_SINK_LATENCY);
                self.sink_latency = (latency.as_secs_f64() * f64::from(self.rate)) as usize;
            }
            Command::PlaybackBufferAttrChanged(change) => self.buffer = change.buffer_attr,
            Command::PlaybackStreamMoved(moved) => {
                self.buffer = moved.buffer_attr;
                self.state.sink_index.store(moved.device_index, Relaxed);
            }
            Command::PlaybackStreamKilled(_) => {
                return Err(ProtocolError::ServerError(protocol::PulseError::Killed));
            }
            _ => {}
        }
        Ok(())
    }
}
