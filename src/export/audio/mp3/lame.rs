//! A safe face for libmp3lame. The crates that have one build LAME into the program, which would
//! put the program under the LGPL's terms; a shared library does not.

#![allow(unsafe_code, reason = "calls to a C library")]

use std::ffi::c_int;
use std::ptr::NonNull;
use std::sync::{Mutex, PoisonError};

use lame_sys::{self as sys, MPEG_mode, vbr_mode};

use crate::error::{Error, Result};

/// As `lame -V 2`, the usual choice for sound that cannot be told from its source.
const QUALITY: c_int = 2;
/// LAME promises to need no more bytes than this, beyond 1.25 for each sample.
const SPARE_BYTES: usize = 7200;

/// Starting an encoder fills tables that all share.
static STARTING: Mutex<()> = Mutex::new(());

pub(super) struct Lame {
    /// From `lame_init`, ours alone, and open until this is dropped.
    state: NonNull<sys::lame_global_flags>,
    is_stereo: bool,
    output: Vec<u8>,
}

fn refused() -> Error {
    Error::request("the MP3 encoder refused the sound")
}

impl Lame {
    pub(super) fn new(rate_hz: u32, channels: usize) -> Result<Self> {
        let _alone = STARTING.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: it takes nothing, and gives a new state or null.
        let state = NonNull::new(unsafe { sys::lame_init() }).ok_or_else(refused)?;
        let lame = Self { state, is_stereo: channels == 2, output: vec![0; SPARE_BYTES] };
        let mode = if lame.is_stereo { MPEG_mode::JOINT_STEREO } else { MPEG_mode::MONO };
        let state = state.as_ptr();
        // SAFETY: the state is open, and LAME checks every value.
        let statuses = unsafe {
            [
                sys::lame_set_in_samplerate(state, rate_hz as c_int),
                sys::lame_set_out_samplerate(state, rate_hz as c_int),
                sys::lame_set_num_channels(state, if lame.is_stereo { 2 } else { 1 }),
                sys::lame_set_mode(state, mode),
                sys::lame_set_VBR(state, vbr_mode::vbr_mtrh),
                sys::lame_set_VBR_q(state, QUALITY),
                sys::lame_init_params(state),
            ]
        };
        if statuses.iter().any(|&status| status < 0) { Err(refused()) } else { Ok(lame) }
    }

    /// Takes interleaved samples of full scale 1, and gives the bytes that they complete.
    pub(super) fn encode(&mut self, samples: &[f32]) -> Result<&[u8]> {
        self.output.resize(2 * samples.len() + SPARE_BYTES, 0);
        let count = c_int::try_from(samples.len()).map_err(|_| refused())?;
        let (state, room) = (self.state.as_ptr(), self.output.len() as c_int);
        let (input, output) = (samples.as_ptr().cast_mut(), self.output.as_mut_ptr());
        // SAFETY: the state is open, both buffers have the lengths given, and the input is only
        // read: lame.h declares it `const`.
        let len = unsafe {
            if self.is_stereo {
                sys::lame_encode_buffer_interleaved_ieee_float(
                    state,
                    input,
                    count / 2,
                    output,
                    room,
                )
            } else {
                sys::lame_encode_buffer_ieee_float(state, input, input, count, output, room)
            }
        };
        self.made(len)
    }

    /// Gives the last frames.
    pub(super) fn flush(&mut self) -> Result<&[u8]> {
        let room = self.output.len() as c_int;
        // SAFETY: the state is open, and the buffer has that length.
        let len =
            unsafe { sys::lame_encode_flush(self.state.as_ptr(), self.output.as_mut_ptr(), room) };
        self.made(len)
    }

    /// After [`Self::flush`]: what belongs in place of the blank frame that came first.
    pub(super) fn first_frame(&mut self) -> &[u8] {
        let (output, room) = (self.output.as_mut_ptr(), self.output.len());
        // SAFETY: the state is open, and the buffer has that length.
        let len = unsafe { sys::lame_get_lametag_frame(self.state.as_ptr(), output, room) };
        &self.output[..len]
    }

    fn made(&self, len: c_int) -> Result<&[u8]> {
        let len = usize::try_from(len).map_err(|_| refused())?;
        Ok(&self.output[..len])
    }
}

impl Drop for Lame {
    fn drop(&mut self) {
        // SAFETY: the state is open, and is not used again.
        unsafe { sys::lame_close(self.state.as_ptr()) };
    }
}
