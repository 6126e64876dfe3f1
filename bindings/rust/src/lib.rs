//! libretick for Rust: records a game's inputs and any state that is [`serde::Serialize`], so that
//! `retick bisect` can name the frame and the path at which two runs part.
//!
//! ```
//! let recorder = retick::Recorder::open(retick::Options::new("counter"));
//! let mut world = vec![0];
//! for frame in (0..100).take_while(|&frame| recorder.begin(frame)) {
//!     let mut steps = vec![frame % 3];
//!     recorder.inputs("steps", &mut steps); // a replay replaces the list
//!     world[0] += steps.iter().sum::<i64>();
//!     recorder.state("world", &world);
//!     recorder.end();
//! }
//! ```
//!
//! A recorder that fails stops recording, says why on standard error and through
//! [`Recorder::status`], and lets the game run on. That goes for a panic in `serialize` too.

mod marks;
mod native;
mod read;
mod report;
mod tracker;
mod write;

pub use marks::{cosmetic, key, Shared, WeakShared};
pub use report::{Report, ReportKind};
pub use tracker::Tracker;

use native::Text;
use serde::{de::DeserializeOwned, Serialize};
use std::cell::Cell;
use std::ffi::{CStr, CString};
use std::os::raw::c_void;
use std::panic::{catch_unwind, AssertUnwindSafe, Location};
use std::{fmt, ptr};

/// How much a log holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level {
    /// Inputs only.
    Inputs = 1,
    /// Those, and a checksum of each sampled frame.
    #[default]
    Checksums = 2,
    /// Those, and every value and trace of each sampled frame.
    Dumps = 3,
}

/// `retick_desc`, whose members retick.h explains. `None`, zero and `false` mean the default.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub program: String,
    pub build: Option<String>,
    pub match_id: Option<String>,
    pub peer: Option<String>,
    pub path: Option<String>,
    pub replay_path: Option<String>,
    pub level: Level,
    pub every: u32,
    pub max_rollback: u32,
    pub snapshot_every: u32,
    pub history_frames: u32,
    pub history_bytes: u64,
    pub ignore_environment: bool,
    pub no_threads: bool,
    pub no_simd: bool,
    pub rollback: bool,
    pub late_join: bool,
    pub full_hashes: bool,
    /// Take checksums for [`Recorder::checksum`] even without a log.
    pub live: bool,
    pub overwrite: bool,
}

impl Options {
    pub fn new(program: &str) -> Self {
        Self {
            program: program.to_owned(),
            ..Self::default()
        }
    }

    fn flags(&self) -> u32 {
        let by_bit = [
            self.ignore_environment,
            self.no_threads,
            self.no_simd,
            self.rollback,
            self.late_join,
            self.full_hashes,
            self.live,
            self.overwrite,
        ];
        by_bit
            .iter()
            .rev()
            .fold(0, |flags, &set| flags << 1 | u32::from(set))
    }
}

/// A peer's checksum that differs from ours.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Desync {
    pub frame: i64,
    pub local_checksum: u64,
    pub peer_checksum: u64,
    pub peer: u32,
}

/// Why a recorder stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// A `retick_result`; zero while the error is on its way out of serde.
    pub code: i32,
    pub message: String,
}

impl Error {
    fn new(message: impl fmt::Display) -> Self {
        Self {
            code: 0,
            message: message.to_string(),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Records or replays one run, and finishes the log when it is dropped.
pub struct Recorder {
    // The library holds its address, so it is boxed by hand: moving a Box would end that borrow.
    inner: ptr::NonNull<Inner>,
}

// SAFETY: libretick lets any one thread at a time call a recorder, and it is not Sync.
unsafe impl Send for Recorder {}

struct Inner {
    handle: Cell<*mut native::Recorder>,
    desync: Cell<Option<Desync>>,
    name_buffer: Cell<Vec<u8>>,
    world: Cell<Option<tracker::World>>,
}

unsafe extern "C" fn on_desync(desync: *const Desync, user: *mut c_void) {
    (*user.cast::<Inner>()).desync.set(Some(*desync));
}

impl Inner {
    /// Does `work` on a tree that the library has just begun, unless it is null, and ends it.
    fn use_tree(&self, tree: *mut native::Tree, work: impl FnOnce() -> Result<(), Error>) -> bool {
        if tree.is_null() {
            return false;
        }
        let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or_else(|| panic.downcast_ref::<&str>().copied());
            Err(Error::new(format_args!(
                "it panicked: {}",
                text.unwrap_or("")
            )))
        });
        if let Err(error) = outcome {
            self.fail(&error.message);
        }
        // SAFETY: the tree is open, and is ended only here.
        unsafe { native::retick_tree_end(tree) != 0 }
    }

    fn fail(&self, message: &str) {
        // SAFETY: here and in all of this crate, the handle is null or open, and text has its NUL.
        unsafe { native::retick_fail(self.handle.get(), Text::new(message).as_ptr()) }
    }

    fn put<T: Serialize + ?Sized>(&self, tree: *mut native::Tree, value: &T) -> Result<(), Error> {
        let mut writer = write::Writer::new(tree, self.name_buffer.take());
        let outcome = writer.put_whole(value);
        self.name_buffer.set(writer.into_buffer());
        outcome
    }

    fn state<T: Serialize + ?Sized>(&self, name: &str, value: &T) {
        let tree =
            unsafe { native::retick_state_begin(self.handle.get(), Text::new(name).as_ptr()) };
        self.use_tree(tree, || self.put(tree, value));
    }
}

impl Recorder {
    /// The first recorder of a process obeys the `RETICK_*` variables, and removes them from the
    /// environment, so open it before other threads read that.
    pub fn open(options: Options) -> Self {
        Self::open_with(options, |_| {})
    }

    fn open_with(options: Options, add_callbacks: impl FnOnce(&mut native::Desc)) -> Self {
        let inner = ptr::NonNull::from(Box::leak(Box::new(Inner {
            handle: Cell::new(ptr::null_mut()),
            desync: Cell::new(None),
            name_buffer: Cell::default(),
            world: Cell::new(None),
        })));
        let flags = options.flags();
        let texts = [
            Some(options.program),
            options.build,
            options.match_id,
            options.peer,
            options.path,
            options.replay_path,
        ]
        .map(|text| text.and_then(|text| CString::new(text.replace('\0', "?")).ok()));
        let mut desc = native::Desc {
            size: std::mem::size_of::<native::Desc>(),
            texts: std::array::from_fn(|i| texts[i].as_deref().map_or(ptr::null(), CStr::as_ptr)),
            level: options.level as u32,
            flags,
            every: options.every,
            max_rollback: options.max_rollback,
            snapshot_every: options.snapshot_every,
            history_frames: options.history_frames,
            history_bytes: options.history_bytes,
            user: inner.as_ptr().cast(),
            capture: None,
            save: None,
            load: None,
            desync: options.live.then_some(on_desync as _),
        };
        add_callbacks(&mut desc);
        let recorder = Self { inner };
        recorder
            .inner()
            .handle
            .set(unsafe { native::retick_open(&desc) });
        unsafe { native::retick_language(recorder.handle(), Text::new("Rust").as_ptr()) };
        recorder
    }

    fn inner(&self) -> &Inner {
        // SAFETY: it lives until `drop`, and is only ever shared.
        unsafe { self.inner.as_ref() }
    }

    fn handle(&self) -> *mut native::Recorder {
        self.inner().handle.get()
    }

    /// Opens a frame. False once a replay is over, and the game should stop.
    #[must_use]
    pub fn begin(&self, frame: i64) -> bool {
        unsafe { native::retick_begin(self.handle(), frame) != 0 }
    }

    /// Starts a named part of the open frame. A [`Tracker`] lets `bisect` tell the parts apart.
    pub fn phase(&self, name: &str) {
        unsafe { native::retick_phase(self.handle(), Text::new(name).as_ptr()) }
    }

    /// An ordered event, such as a random draw, with the caller's file and line.
    #[track_caller]
    pub fn trace(&self, label: &str, value: i64) {
        let place = Location::caller();
        let file = Text::new(place.file().rsplit(['/', '\\']).next().unwrap_or(""));
        let line = i32::try_from(place.line()).unwrap_or(0);
        unsafe {
            native::retick_trace(
                self.handle(),
                Text::new(label).as_ptr(),
                value,
                file.as_ptr(),
                line,
            )
        }
    }

    /// Hands over state, before [`end`](Self::end). It is serialised only if it is wanted.
    pub fn state<T: Serialize + ?Sized>(&self, name: &str, value: &T) {
        self.inner().state(name, value);
    }

    /// Closes the frame.
    pub fn end(&self) {
        unsafe { native::retick_end(self.handle()) }
    }

    /// Logs each element as one input, or in a replay replaces the list.
    pub fn inputs<T: Serialize + DeserializeOwned>(&self, name: &str, list: &mut Vec<T>) {
        let tree = unsafe { native::retick_input_begin(self.handle(), Text::new(name).as_ptr()) };
        self.inner().use_tree(tree, || {
            if read::is_reading(tree) {
                return read::all_values(tree).map(|logged| *list = logged);
            }
            list.iter()
                .try_for_each(|each| self.inner().put(tree, each))
        });
    }

    /// The same for one value, such as the set-up. If `minimize` has cut it, it is the default.
    pub fn input<T: Serialize + DeserializeOwned + Default>(&self, name: &str, value: &mut T) {
        let tree = unsafe { native::retick_input_begin(self.handle(), Text::new(name).as_ptr()) };
        self.inner().use_tree(tree, || {
            if read::is_reading(tree) {
                return read::only_value(tree).map(|logged| *value = logged.unwrap_or_default());
            }
            self.inner().put(tree, value)
        });
    }

    /// Whether inputs come from a log.
    pub fn replaying(&self) -> bool {
        unsafe { native::retick_replaying(self.handle()) != 0 }
    }

    /// Frames up to this one are final.
    pub fn confirm(&self, frame: i64) {
        unsafe { native::retick_confirm(self.handle(), frame) }
    }

    /// `None` if the frame is not sampled, not final yet, or too old.
    pub fn checksum(&self, frame: i64) -> Option<u64> {
        let mut checksum = 0;
        let known = unsafe { native::retick_checksum(self.handle(), frame, &mut checksum) };
        (known != 0).then_some(checksum)
    }

    /// Hands over a peer's checksum, to be compared when our frame is final.
    pub fn peer_checksum(&self, peer: u32, frame: i64, checksum: u64) {
        unsafe { native::retick_peer_checksum(self.handle(), peer, frame, checksum) }
    }

    /// The first peer's checksum that differed from ours. It takes [`Options::live`].
    pub fn desync(&self) -> Option<Desync> {
        self.inner().desync.get()
    }

    /// Writes the history to the log now.
    pub fn write_history(&self) {
        unsafe { native::retick_write_history(self.handle()) }
    }

    /// The first failure so far.
    pub fn status(&self) -> Result<(), Error> {
        let mut message = ptr::null();
        match unsafe { native::retick_status(self.handle(), &mut message) } {
            0 => Ok(()),
            code => Err(Error {
                code,
                message: unsafe { CStr::from_ptr(message) }
                    .to_string_lossy()
                    .into_owned(),
            }),
        }
    }

    /// Finishes the log, and returns the first failure.
    pub fn close(self) -> Result<(), Error> {
        self.status()?;
        match unsafe { native::retick_close(self.inner().handle.replace(ptr::null_mut())) } {
            0 => Ok(()),
            code => Err(Error {
                code,
                message: "the log could not be finished".to_owned(),
            }),
        }
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        // SAFETY: once it is closed, the library calls nothing back.
        unsafe {
            native::retick_close(self.handle());
            drop(Box::from_raw(self.inner.as_ptr()));
        }
    }
}
