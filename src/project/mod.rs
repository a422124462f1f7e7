//! GAX data as a folder of text and WAV files.
