//! What serde has no word for. Each mark is a newtype with a name that only this crate's serializer
//! knows, so other formats see the plain value.

use crate::write::Writer;
use crate::Error;
use serde::{Serialize, Serializer};
use std::cell::Cell;
use std::ops::Deref;
use std::rc::{Rc, Weak};

pub(crate) const KEY: &str = "$retick::key";
pub(crate) const COSMETIC: &str = "$retick::cosmetic";
pub(crate) const SHARED: &str = "$retick::shared";

/// `#[serde(serialize_with = "retick::key")]`: the field names its struct in a list.
pub fn key<T: Serialize + ?Sized, S: Serializer>(value: &T, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_newtype_struct(KEY, value)
}

/// `#[serde(serialize_with = "retick::cosmetic")]`: shown and saved, but never a difference.
pub fn cosmetic<T: Serialize + ?Sized, S: Serializer>(value: &T, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_newtype_struct(COSMETIC, value)
}

pub(crate) trait Object {
    fn put(&self, writer: &mut Writer) -> Result<(), Error>;
}

impl<T: Serialize> Object for T {
    fn put(&self, writer: &mut Writer) -> Result<(), Error> {
        self.serialize(writer)
    }
}

thread_local! {
    /// The object of the [`Shared`] that is being serialised, which serde cannot pass along.
    pub(crate) static LINKED: Cell<Option<Rc<dyn Object>>> = const { Cell::new(None) };
}

/// An `Rc` whose object is recorded once however many lead to it, so that it may be part of a cycle.
/// serde records a plain `Rc` as a copy.
#[derive(Debug, Default)]
pub struct Shared<T>(pub Rc<T>);

/// The same for a `Weak`, which is null once its object is gone.
#[derive(Debug)]
pub struct WeakShared<T>(pub Weak<T>);

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(Rc::clone(&self.0))
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Serialize + 'static> Serialize for Shared<T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        LINKED.with(|linked| linked.set(Some(self.0.clone())));
        let outcome = to.serialize_newtype_struct(SHARED, &*self.0);
        LINKED.with(Cell::take);
        outcome
    }
}

impl<T: Serialize + 'static> Serialize for WeakShared<T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.0.upgrade().map(Shared).serialize(to)
    }
}
