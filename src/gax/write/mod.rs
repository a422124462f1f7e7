//! Laying GAX data out as bytes.
