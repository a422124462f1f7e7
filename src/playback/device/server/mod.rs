//! A PulseAudio or PipeWire server, over its socket.
//!
//! cpal's client for these cannot be given a name, a timeout or a priority, keeps its connection
//! after it is dropped, and cannot change how much of the sound waits in the server.

mod stream;

use std::ffi::{CStr, CString};
use std::io::{self, BufReader};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use pulseaudio::protocol::{self, Command, CommandReply, Prop, Props, ProtocolError, SinkInfo};

use super::{DeviceInfo, Opened, Order, USUAL_RATE, cannot_open, find, no_answer};
use crate::error::{Error, Result};
use crate::render::Rate;
use stream::ServerStream;

/// Mixers show this, and keep the stream's volume under it.
const NAME: &CStr = c"gaxdeck";
const REPLY_TIMEOUT: Duration = Duration::from_secs(2);

/// One connection. Dropping it closes it.
pub(super) struct Server {
    socket: BufReader<UnixStream>,
    version: u16,
}

impl Server {
    /// `None` if no server listens.
    pub(super) fn connect() -> Result<Option<Self>> {
        let Some(path) = pulseaudio::socket_path_from_env() else { return Ok(None) };
        let Ok(socket) = UnixStream::connect(path) else { return Ok(None) };
        Self::greet(socket).map(Some).map_err(failure)
    }

    fn greet(socket: UnixStream) -> std::result::Result<Self, ProtocolError> {
        socket.set_read_timeout(Some(REPLY_TIMEOUT))?;
        socket.set_write_timeout(Some(REPLY_TIMEOUT))?;
        let mut server = Self { socket: BufReader::new(socket), version: protocol::MAX_VERSION };
        // A server that knows its clients by their user still wants a cookie of the right size.
        let cookie = pulseaudio::cookie_path_from_env().and_then(|path| std::fs::read(path).ok());
        let reply: protocol::AuthReply = server.ask(&Command::Auth(protocol::AuthParams {
            version: server.version,
            supports_shm: false,
            supports_memfd: false,
            cookie: cookie.unwrap_or_else(|| vec![0; 256]),
        }))?;
        server.version = server.version.min(reply.version);

        let mut props = Props::new();
        props.set(Prop::ApplicationName, NAME);
        if let Ok(id) = CString::new(std::process::id().to_string()) {
            props.set(Prop::ApplicationProcessId, id);
        }
        let _: protocol::SetClientNameReply = server.ask(&Command::SetClientName(props))?;
        Ok(server)
    }

    fn ask<T: CommandReply>(&mut self, command: &Command) -> std::result::Result<T, ProtocolError> {
        protocol::write_command_message(self.socket.get_mut(), 0, command, self.version)?;
        let (_, reply) = protocol::read_reply_message(&mut self.socket, self.version)?;
        Ok(reply)
    }

    fn sinks(&mut self) -> Result<(Vec<SinkInfo>, Vec<DeviceInfo>)> {
        let info: protocol::ServerInfo = self.ask(&Command::GetServerInfo).map_err(failure)?;
        let sinks: Vec<SinkInfo> = self.ask(&Command::GetSinkInfoList).map_err(failure)?;
        let describe = |sink: &SinkInfo| DeviceInfo {
            name: name_of(sink),
            id: format!("pulseaudio:{}", sink.name.to_string_lossy()),
            is_default: info.default_sink_name.as_ref() == Some(&sink.name),
        };
        let devices = sinks.iter().map(describe).collect();
        Ok((sinks, devices))
    }

    pub(super) fn devices(&mut self) -> Result<Vec<DeviceInfo>> {
        let (_, devices) = self.sinks()?;
        Ok(devices)
    }

    pub(super) fn open(mut self, order: &Order<'_>) -> Result<Opened> {
        let (sinks, devices) = self.sinks()?;
        let index = match order.device {
            Some(wanted) => find(&devices, wanted)?,
            None => devices
                .iter()
                .position(|device| device.is_default)
                .ok_or_else(|| Error::request("no sound device was found"))?,
        };
        let sink = &sinks[index];
        let own_rate = sink.sample_spec.sample_rate;
        let rate = if Rate::RANGE.contains(&own_rate) { own_rate } else { USUAL_RATE };
        // A stream that names no sink follows the default, and the user's choice in a mixer.
        let sink_index = order.device.is_some().then_some(sink.index);
        let (stream, used_index) = ServerStream::open(self, sink_index, rate, order)
            .map_err(|error| cannot_open(&name_of(sink), cause(&error)))?;
        let used = sinks.iter().find(|it| it.index == used_index).unwrap_or(sink);
        Ok(Opened { stream: Box::new(stream), name: name_of(used), rate })
    }
}

fn name_of(sink: &SinkInfo) -> String {
    sink.description.as_ref().unwrap_or(&sink.name).to_string_lossy().into_owned()
}

fn is_timeout(error: &ProtocolError) -> bool {
    matches!(error, ProtocolError::Io(error) if error.kind() == io::ErrorKind::WouldBlock)
}

fn cause(error: &ProtocolError) -> String {
    match error {
        _ if is_timeout(error) => no_answer().to_string(),
        ProtocolError::Io(_) => "it closed the connection".into(),
        ProtocolError::ServerError(refusal) => refusal.to_string(),
        _ => error.to_string(),
    }
}

fn failure(error: ProtocolError) -> Error {
    if is_timeout(&error) {
        return no_answer();
    }
    Error::request(format!("the sound server refuses: {}", cause(&error)))
}
