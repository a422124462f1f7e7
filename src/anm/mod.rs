//! Touhou 16’s ANM files, script machine and renderer.
