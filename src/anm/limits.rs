//! Every bound on input and work. The game has none, and crashes or hangs instead.

pub(super) const MAX_FILE_BYTES: u64 = 256 << 20;
pub(super) const MAX_ENTRIES: usize = 4096;
pub(super) const MAX_NAME_BYTES: usize = 1024;
pub(super) const MAX_SPRITES: usize = 65_536;
pub(super) const MAX_SCRIPTS: usize = 65_536;
/// Of all scripts together. The file's size is no bound, since scripts can overlap.
pub(super) const MAX_SCRIPT_BYTES: usize = 8 << 20;
/// The width or height of a texture, an exported sprite or a drawn frame.
pub(super) const MAX_SIDE: u32 = 8192;
/// Of all the textures or sprites of one export.
pub(super) const MAX_EXPORT_PIXELS: u64 = 1 << 28;

pub(super) const MAX_RUN_INSTRUCTIONS: u32 = 1_000_000;
/// By all VMs in one frame, or by all templates.
pub(super) const MAX_FRAME_INSTRUCTIONS: u32 = 16_000_000;
/// VMs created within the first run of a VM created within the first run of...
pub(super) const MAX_NESTING: u32 = 256;
pub(super) const MAX_VMS: usize = 65_536;

/// The sides of a polygon or the points of a ring.
pub(super) const MAX_POINTS: i32 = 4096;
/// Pixels painted in one frame, counting each time that a pixel is covered.
pub(super) const MAX_PAINTED_PIXELS: u64 = 1 << 27;
pub(super) const MAX_WINDOW_SCALE: f32 = 8.0;

pub(super) const MAX_CASE_BYTES: u64 = 4 << 20;
/// One hour.
pub(super) const MAX_FRAMES: u32 = 216_000;
pub(super) const MAX_SHEET_PIXELS: u64 = 1 << 26;
