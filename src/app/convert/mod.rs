//! Exports for other music tools, as jobs.
