//! How a command ends, and the exit status that follows.

use std::io;
use std::process::ExitCode;

use crate::{Error, ErrorKind};

use super::print;

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub(crate) enum Failure {
    /// Arguments that clap accepts but that make no sense together: status 2.
    Usage(String),
    /// Status 1.
    Error(Error),
    /// Status 1, for a batch that carried on past failures and has printed each.
    Reported,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

pub(crate) fn exit_code(outcome: Outcome) -> ExitCode {
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        // The reader has had all that it wants.
        Err(Failure::Error(error)) if error.kind() == ErrorKind::Io(io::ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(Failure::Error(error)) => {
            print::failure(&error);
            ExitCode::FAILURE
        }
        Err(Failure::Reported) => ExitCode::FAILURE,
        Err(Failure::Usage(message)) => {
            print::error(message);
            ExitCode::from(2)
        }
    }
}
