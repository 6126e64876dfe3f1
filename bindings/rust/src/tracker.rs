//! A recorder that can ask for the world whenever it needs it. Rust lets no callback keep hold of
//! the world, so each call that may need it is lent it.

use crate::{native, read, Inner, Options, Recorder};
use serde::{de::DeserializeOwned, Serialize};
use std::marker::PhantomData;
use std::ops::Deref;
use std::os::raw::{c_int, c_void};
use std::ptr;

/// What the call under way has lent. Only `begin` lends a frame, and a world that may be changed.
#[derive(Clone, Copy)]
pub(crate) struct World {
    value: *mut c_void,
    frame: *mut i64,
    name: &'static str,
}

/// A [`Recorder`] for a game whose state is one value, with which `bisect` also names the phase.
pub struct Tracker<T> {
    recorder: Recorder,
    name: &'static str,
    world: PhantomData<fn(&mut T)>,
}

/// Takes the loan, so that a `serialize` that calls the recorder again finds none.
unsafe fn with_world(user: *mut c_void, work: impl FnOnce(&Inner, World) -> bool) -> c_int {
    let inner = &*user.cast::<Inner>();
    let done = inner.world.take().map(|world| {
        let done = work(inner, world);
        inner.world.set(Some(world));
        done
    });
    if done.is_none() {
        inner.fail("a Tracker's begin, phase and end must be given the world");
    }
    c_int::from(done != Some(true))
}

unsafe extern "C" fn capture<T: Serialize>(_: *mut native::Recorder, user: *mut c_void) {
    with_world(user, |inner, world| {
        inner.state(world.name, &*world.value.cast::<T>());
        true
    });
}

unsafe extern "C" fn save<T: Serialize>(handle: *mut native::Recorder, user: *mut c_void) -> c_int {
    with_world(user, |inner, world| {
        let tree = native::retick_save_begin(handle);
        inner.use_tree(tree, || inner.put(tree, &*world.value.cast::<T>()))
    })
}

unsafe extern "C" fn load<T: DeserializeOwned>(
    frame: i64,
    bytes: *const c_void,
    size: usize,
    user: *mut c_void,
) -> c_int {
    with_world(user, |inner, world| {
        if world.frame.is_null() {
            return false;
        }
        let tree = native::retick_load_begin(inner.handle.get(), bytes, size);
        inner.use_tree(tree, || {
            *world.value.cast::<T>() =
                read::only_value(tree)?.ok_or_else(|| crate::Error::new("it is empty"))?;
            *world.frame = frame;
            Ok(())
        })
    })
}

impl<T: Serialize> Tracker<T> {
    /// `name` starts the world's paths.
    pub fn open(options: Options, name: &'static str) -> Self {
        let recorder = Recorder::open_with(options, |desc| desc.capture = Some(capture::<T>));
        Self {
            recorder,
            name,
            world: PhantomData,
        }
    }

    /// Also saves and loads the world, for snapshots and for `hunt`'s experiments with them.
    pub fn with_snapshots(options: Options, name: &'static str) -> Self
    where
        T: DeserializeOwned,
    {
        let recorder = Recorder::open_with(options, |desc| {
            desc.capture = Some(capture::<T>);
            desc.save = Some(save::<T>);
            desc.load = Some(load::<T>);
        });
        Self {
            recorder,
            name,
            world: PhantomData,
        }
    }

    fn lend<R>(&self, value: *mut T, frame: *mut i64, call: impl FnOnce(&Recorder) -> R) -> R {
        let lent = &self.recorder.inner().world;
        lent.set(Some(World {
            value: value.cast(),
            frame,
            name: self.name,
        }));
        let result = call(&self.recorder);
        lent.set(None);
        result
    }

    /// As [`Recorder::begin`]. Loading a snapshot changes both the frame and the world.
    #[must_use]
    pub fn begin(&self, frame: &mut i64, world: &mut T) -> bool {
        let number = *frame;
        self.lend(world, frame, |recorder| recorder.begin(number))
    }

    pub fn phase(&self, name: &str, world: &T) {
        self.lend(world as *const T as *mut T, ptr::null_mut(), |recorder| {
            recorder.phase(name)
        });
    }

    pub fn end(&self, world: &T) {
        self.lend(world as *const T as *mut T, ptr::null_mut(), Recorder::end);
    }

    /// As [`Recorder::close`].
    pub fn close(self) -> Result<(), crate::Error> {
        self.recorder.close()
    }
}

impl<T> Deref for Tracker<T> {
    type Target = Recorder;

    fn deref(&self) -> &Recorder {
        &self.recorder
    }
}
