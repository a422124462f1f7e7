//! Unused content as files.
