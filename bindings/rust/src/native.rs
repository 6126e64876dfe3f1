//! What the crate uses of retick.h, which has the contract of each call.

use std::os::raw::{c_char, c_int, c_void};

pub enum Recorder {}
pub enum Tree {}

pub const ANY: u32 = 0;
pub const I8: u32 = 1;
pub const U8: u32 = 2;
pub const I16: u32 = 3;
pub const U16: u32 = 4;
pub const I32: u32 = 5;
pub const U32: u32 = 6;
pub const I64: u32 = 7;
pub const U64: u32 = 8;
pub const F32: u32 = 9;
pub const F64: u32 = 10;
pub const BOOL: u32 = 14;
pub const ENUM: u32 = 15;
pub const STRING: u32 = 16;
pub const BLOB: u32 = 17;
pub const STRUCT: u32 = 19;
pub const NULL: u32 = 32;
pub const LIST: u32 = 33;
pub const MAP: u32 = 34;
pub const SET: u32 = 35;
pub const CHOICE: u32 = 36;

pub const KEY: u32 = 1;
pub const COSMETIC: u32 = 2;
pub const TREE_READS: u32 = 1;
pub const TREE_COSMETIC: u32 = 4;

/// Holds a null that is itself held, so that the two can be told apart.
pub const SOME: &str = "(some)";

#[repr(C)]
pub struct Desc {
    pub size: usize,
    /// The program, build, match, peer, path and replay path.
    pub texts: [*const c_char; 6],
    pub level: u32,
    pub flags: u32,
    pub every: u32,
    pub max_rollback: u32,
    pub snapshot_every: u32,
    pub history_frames: u32,
    pub history_bytes: u64,
    pub user: *mut c_void,
    pub capture: Option<unsafe extern "C" fn(*mut Recorder, *mut c_void)>,
    pub save: Option<unsafe extern "C" fn(*mut Recorder, *mut c_void) -> c_int>,
    pub load: Option<unsafe extern "C" fn(i64, *const c_void, usize, *mut c_void) -> c_int>,
    pub desync: Option<unsafe extern "C" fn(*const crate::Desync, *mut c_void)>,
}

#[repr(C)]
pub struct ReportDesc {
    pub size: usize,
    pub output: *const c_char,
    pub path: *const c_char,
    pub files: *const *const c_char,
    pub file_count: usize,
    pub max_bytes: u64,
    pub flags: u32,
}

#[repr(C)]
pub struct ReportResult {
    pub kind: u32,
    pub message: [c_char; 508],
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Item {
    pub bits: u64,
    pub kind: u32,
    pub count: u32,
    pub next: u32,
    pub shared: u32,
    pub bytes: *const u8,
    pub size: usize,
    pub name: *const u8,
    pub name_size: usize,
}

extern "C" {
    pub fn retick_open(desc: *const Desc) -> *mut Recorder;
    pub fn retick_close(recorder: *mut Recorder) -> c_int;
    pub fn retick_status(recorder: *mut Recorder, message: *mut *const c_char) -> c_int;
    pub fn retick_language(recorder: *mut Recorder, name: *const c_char);
    pub fn retick_fail(recorder: *mut Recorder, message: *const c_char);
    pub fn retick_begin(recorder: *mut Recorder, frame: i64) -> c_int;
    pub fn retick_phase(recorder: *mut Recorder, name: *const c_char);
    pub fn retick_trace(
        recorder: *mut Recorder,
        label: *const c_char,
        value: i64,
        file: *const c_char,
        line: i32,
    );
    pub fn retick_end(recorder: *mut Recorder);
    pub fn retick_replaying(recorder: *const Recorder) -> c_int;
    pub fn retick_confirm(recorder: *mut Recorder, frame: i64);
    pub fn retick_checksum(recorder: *const Recorder, frame: i64, checksum: *mut u64) -> c_int;
    pub fn retick_peer_checksum(recorder: *mut Recorder, peer: u32, frame: i64, checksum: u64);
    pub fn retick_write_history(recorder: *mut Recorder);
    pub fn retick_report(
        recorder: *mut Recorder,
        desc: *const ReportDesc,
        result: *mut ReportResult,
    ) -> c_int;

    pub fn retick_state_begin(recorder: *mut Recorder, name: *const c_char) -> *mut Tree;
    pub fn retick_input_begin(recorder: *mut Recorder, name: *const c_char) -> *mut Tree;
    pub fn retick_save_begin(recorder: *mut Recorder) -> *mut Tree;
    pub fn retick_load_begin(
        recorder: *mut Recorder,
        bytes: *const c_void,
        size: usize,
    ) -> *mut Tree;
    pub fn retick_tree_wants(tree: *const Tree) -> u32;
    pub fn retick_tree_end(tree: *mut Tree) -> c_int;
    pub fn retick_put_value(tree: *mut Tree, kind: u32, value: *const u8, size: usize);
    pub fn retick_put_bits(tree: *mut Tree, kind: u32, bits: u64);
    pub fn retick_put_enum(tree: *mut Tree, value: i32, name: *const u8, size: usize);
    pub fn retick_put_open(tree: *mut Tree, shape: u32) -> c_int;
    pub fn retick_put_close(tree: *mut Tree);
    pub fn retick_put_name(tree: *mut Tree, name: *const u8, size: usize, flags: u32);
    pub fn retick_put_link(tree: *mut Tree, object: *const c_void, kind: *const c_void);
    pub fn retick_put_next(
        tree: *mut Tree,
        object: *mut *const c_void,
        kind: *mut *const c_void,
    ) -> c_int;
    pub fn retick_get(tree: *mut Tree, index: u32, kind: u32, item: *mut Item) -> c_int;
}

/// Text with a NUL, on the stack. One byte more than a name may have is kept, so that the library
/// refuses a name that is too long.
pub struct Text([u8; 257]);

impl Text {
    pub fn new(text: &str) -> Self {
        let mut bytes = [0; 257];
        let size = text.len().min(bytes.len() - 1);
        bytes[..size].copy_from_slice(&text.as_bytes()[..size]);
        Self(bytes)
    }

    pub fn as_ptr(&self) -> *const c_char {
        self.0.as_ptr().cast()
    }
}
