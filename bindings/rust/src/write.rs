//! serde's data model as the library's. A variant with no fields is its index, shown by its name;
//! any other is a choice. A name waits until its value starts, since a mark comes between the two.

use crate::marks::{self, Object};
use crate::{native, Error};
use serde::ser::{self, Serialize};
use std::cell::Cell;
use std::collections::HashMap;
use std::os::raw::c_void;
use std::ptr;
use std::rc::Rc;

impl ser::Error for Error {
    fn custom<T: std::fmt::Display>(message: T) -> Self {
        Self::new(message)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Waiting {
    Nothing,
    Name,
    /// A map's key is being serialised; if it is text, it will wait as `Key`.
    ForKey,
    /// The key of a map. A mark on its value makes it a name.
    Key,
}

// SAFETY, for the whole file: the tree is open while its writer lives, and the library copies text.
pub(crate) struct Writer {
    tree: *mut native::Tree,
    waiting: Waiting,
    name: Vec<u8>,
    flags: u32,
    /// How many `Some` are around the value that comes next.
    somes: u32,
    objects: HashMap<*const c_void, Rc<dyn Object>>,
}

impl Writer {
    pub(crate) fn new(tree: *mut native::Tree, name: Vec<u8>) -> Self {
        Self {
            tree,
            waiting: Waiting::Nothing,
            name,
            flags: 0,
            somes: 0,
            objects: HashMap::new(),
        }
    }

    pub(crate) fn into_buffer(self) -> Vec<u8> {
        self.name
    }

    /// A value, and then all the shared objects that it leads to.
    pub(crate) fn put_whole<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        value.serialize(&mut *self)?;
        let (mut address, mut kind) = (ptr::null(), ptr::null());
        while unsafe { native::retick_put_next(self.tree, &mut address, &mut kind) } != 0 {
            Rc::clone(&self.objects[&address]).put(self)?;
        }
        Ok(())
    }

    fn wait(&mut self, waiting: Waiting, name: &str) {
        self.waiting = waiting;
        self.name.clear();
        self.name.extend_from_slice(name.as_bytes());
    }

    /// The tree, ready for a value.
    fn start(&mut self) -> *mut native::Tree {
        let (name, size) = (self.name.as_ptr(), self.name.len());
        match self.waiting {
            Waiting::Key if self.flags == 0 => unsafe {
                native::retick_put_value(self.tree, native::STRING, name, size)
            },
            Waiting::Key | Waiting::Name => unsafe {
                native::retick_put_name(self.tree, name, size, self.flags)
            },
            Waiting::Nothing | Waiting::ForKey => {}
        }
        (self.waiting, self.flags, self.somes) = (Waiting::Nothing, 0, 0);
        self.tree
    }

    fn bits(&mut self, kind: u32, bits: u64) -> Result<(), Error> {
        unsafe { native::retick_put_bits(self.start(), kind, bits) };
        Ok(())
    }

    fn text(&mut self, kind: u32, text: &[u8]) -> Result<(), Error> {
        unsafe { native::retick_put_value(self.start(), kind, text.as_ptr(), text.len()) };
        Ok(())
    }

    fn open(&mut self, shape: u32, levels: u32) -> Result<Open<'_>, Error> {
        match unsafe { native::retick_put_open(self.start(), shape) } {
            0 => Err(Error::new("the recorder has stopped")),
            _ => Ok(Open {
                writer: self,
                levels,
                has_names: false,
            }),
        }
    }

    fn choose(&mut self, alternative: &str) -> Result<&mut Self, Error> {
        self.open(native::CHOICE, 1)?;
        self.wait(Waiting::Name, alternative);
        Ok(self)
    }

    fn close(&mut self, levels: u32) -> Result<(), Error> {
        (0..levels).for_each(|_| unsafe { native::retick_put_close(self.tree) });
        Ok(())
    }

    fn link(&mut self, object: Rc<dyn Object>) -> Result<(), Error> {
        let address = Rc::as_ptr(&object).cast::<c_void>();
        self.objects.entry(address).or_insert(object);
        unsafe { native::retick_put_link(self.start(), address, ptr::null()) };
        Ok(())
    }
}

/// serde hands a set over as a sequence, so only the name of its type says that it has no order.
/// A slice of sets, `&[HashSet<T>]`, is a list.
fn is_set<T>() -> bool {
    let name = std::any::type_name::<T>();
    let outer = name.split(['<', '[']).next().unwrap_or(name);
    ["HashSet", "BTreeSet", "DashSet", "BinaryHeap"]
        .iter()
        .any(|set| outer.ends_with(set))
}

macro_rules! numbers {
    ($($method:ident: $type:ty => $kind:ident),*) => {$(
        fn $method(self, value: $type) -> Result<(), Error> {
            self.bits(native::$kind, value as u64)
        }
    )*};
}

impl<'a> ser::Serializer for &'a mut Writer {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Open<'a>;
    type SerializeTuple = Open<'a>;
    type SerializeTupleStruct = Open<'a>;
    type SerializeTupleVariant = Open<'a>;
    type SerializeMap = Open<'a>;
    type SerializeStruct = Open<'a>;
    type SerializeStructVariant = Open<'a>;

    numbers!(serialize_bool: bool => BOOL, serialize_i8: i8 => I8, serialize_u8: u8 => U8,
        serialize_i16: i16 => I16, serialize_u16: u16 => U16, serialize_i32: i32 => I32,
        serialize_u32: u32 => U32, serialize_i64: i64 => I64, serialize_u64: u64 => U64);

    fn serialize_i128(self, value: i128) -> Result<(), Error> {
        match i64::try_from(value) {
            Ok(narrow) => self.serialize_i64(narrow),
            Err(_) => self.collect_str(&value),
        }
    }

    fn serialize_u128(self, value: u128) -> Result<(), Error> {
        match u64::try_from(value) {
            Ok(narrow) => self.serialize_u64(narrow),
            Err(_) => self.collect_str(&value),
        }
    }

    fn serialize_f32(self, value: f32) -> Result<(), Error> {
        self.bits(native::F32, value.to_bits().into())
    }

    fn serialize_f64(self, value: f64) -> Result<(), Error> {
        self.bits(native::F64, value.to_bits())
    }

    fn serialize_char(self, value: char) -> Result<(), Error> {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, value: &str) -> Result<(), Error> {
        if self.waiting == Waiting::ForKey {
            self.wait(Waiting::Key, value);
            self.somes = 0;
            return Ok(());
        }
        self.text(native::STRING, value.as_bytes())
    }

    fn serialize_bytes(self, value: &[u8]) -> Result<(), Error> {
        self.text(native::BLOB, value)
    }

    fn serialize_none(self) -> Result<(), Error> {
        let somes = self.somes;
        for _ in 0..somes {
            self.choose(native::SOME)?;
        }
        self.bits(native::NULL, 0)?;
        self.close(somes)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Error> {
        self.somes += 1;
        if self.somes > 512 {
            return Err(Error::new("past the limit of 512 levels of nesting"));
        }
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<(), Error> {
        self.serialize_none()
    }

    fn serialize_unit_struct(self, _: &str) -> Result<(), Error> {
        self.open(native::STRUCT, 1)?.close()
    }

    fn serialize_unit_variant(self, _: &str, index: u32, name: &str) -> Result<(), Error> {
        unsafe { native::retick_put_enum(self.start(), index as i32, name.as_ptr(), name.len()) };
        Ok(())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &str,
        value: &T,
    ) -> Result<(), Error> {
        let is_named = matches!(self.waiting, Waiting::Name | Waiting::Key);
        if name == marks::KEY && is_named {
            self.flags |= native::KEY;
        } else if name == marks::COSMETIC && is_named {
            if unsafe { native::retick_tree_wants(self.tree) } & native::TREE_COSMETIC == 0 {
                (self.waiting, self.flags, self.somes) = (Waiting::Nothing, 0, 0);
                return Ok(());
            }
            self.flags |= native::COSMETIC;
        } else if name == marks::SHARED {
            if let Some(object) = marks::LINKED.with(Cell::take) {
                return self.link(object);
            }
        }
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        name: &str,
        value: &T,
    ) -> Result<(), Error> {
        value.serialize(self.choose(name)?)?;
        self.close(1)
    }

    fn collect_seq<I: IntoIterator>(self, all: I) -> Result<(), Error>
    where
        I::Item: Serialize,
    {
        let shape = if is_set::<I>() {
            native::SET
        } else {
            native::LIST
        };
        let open = self.open(shape, 1)?;
        all.into_iter()
            .try_for_each(|each| each.serialize(&mut *open.writer))?;
        open.close()
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Open<'a>, Error> {
        self.open(native::LIST, 1)
    }

    fn serialize_tuple(self, _: usize) -> Result<Open<'a>, Error> {
        self.open(native::LIST, 1)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Open<'a>, Error> {
        self.open(native::LIST, 1)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        name: &str,
        _: usize,
    ) -> Result<Open<'a>, Error> {
        self.choose(name)?.open(native::LIST, 2)
    }

    /// A struct with a flattened field comes as a map of unknown length.
    fn serialize_map(self, length: Option<usize>) -> Result<Open<'a>, Error> {
        Ok(Open {
            has_names: length.is_none(),
            ..self.open(native::MAP, 1)?
        })
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Open<'a>, Error> {
        self.open(native::STRUCT, 1)
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        name: &str,
        _: usize,
    ) -> Result<Open<'a>, Error> {
        self.choose(name)?.open(native::STRUCT, 2)
    }
}

/// A value with children, and how many levels its end closes.
pub(crate) struct Open<'a> {
    writer: &'a mut Writer,
    levels: u32,
    has_names: bool,
}

impl Open<'_> {
    fn close(self) -> Result<(), Error> {
        self.writer.close(self.levels)
    }
}

macro_rules! children {
    ($($kind:ident: $method:ident($($name:ident)?)),*) => {$(
        impl ser::$kind for Open<'_> {
            type Ok = ();
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &str,)? value: &T) -> Result<(), Error> {
                $(self.writer.wait(Waiting::Name, $name);)?
                value.serialize(&mut *self.writer)
            }

            fn end(self) -> Result<(), Error> {
                self.close()
            }
        }
    )*};
}

children!(SerializeSeq: serialize_element(), SerializeTuple: serialize_element(),
    SerializeTupleStruct: serialize_field(), SerializeTupleVariant: serialize_field(),
    SerializeStruct: serialize_field(name), SerializeStructVariant: serialize_field(name));

impl ser::SerializeMap for Open<'_> {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        self.writer.waiting = Waiting::ForKey;
        key.serialize(&mut *self.writer)?;
        if self.has_names && self.writer.waiting == Waiting::Key {
            self.writer.waiting = Waiting::Name;
        }
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        value.serialize(&mut *self.writer)
    }

    fn end(self) -> Result<(), Error> {
        self.close()
    }
}
