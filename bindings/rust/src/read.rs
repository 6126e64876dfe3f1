//! The library's items as a self-describing format for serde.

use crate::{native, Error};
use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, IntoDeserializer, Visitor};
use std::mem::MaybeUninit;

impl de::Error for Error {
    fn custom<T: std::fmt::Display>(message: T) -> Self {
        Self::new(message)
    }
}

// SAFETY, for the whole file: the tree is open, and an item's text lives until it ends.
pub(crate) fn is_reading(tree: *mut native::Tree) -> bool {
    unsafe { native::retick_tree_wants(tree) & native::TREE_READS != 0 }
}

pub(crate) fn all_values<T: DeserializeOwned>(tree: *mut native::Tree) -> Result<Vec<T>, Error> {
    de::Deserialize::deserialize(Reader { tree, index: 1 })
}

pub(crate) fn only_value<T: DeserializeOwned>(tree: *mut native::Tree) -> Result<Option<T>, Error> {
    let mut all = all_values(tree)?;
    match all.len() {
        0 | 1 => Ok(all.pop()),
        _ => Err(Error::new(
            "the log has a list of values, and the program takes one",
        )),
    }
}

#[derive(Clone, Copy)]
struct Reader {
    tree: *mut native::Tree,
    index: u32,
}

impl native::Item {
    fn bytes(&self) -> &[u8] {
        unsafe { std::slice::from_raw_parts(self.bytes, self.size) }
    }

    fn text(&self) -> Result<&str, Error> {
        std::str::from_utf8(self.bytes()).map_err(Error::new)
    }

    fn name(&self) -> Result<StrDeserializer<'_, Error>, Error> {
        self.name_text().map(IntoDeserializer::into_deserializer)
    }

    fn name_text(&self) -> Result<&str, Error> {
        std::str::from_utf8(unsafe { std::slice::from_raw_parts(self.name, self.name_size) })
            .map_err(Error::new)
    }
}

impl Reader {
    fn get(self, kind: u32) -> Result<native::Item, Error> {
        let mut item = MaybeUninit::uninit();
        match unsafe { native::retick_get(self.tree, self.index, kind, item.as_mut_ptr()) } {
            0 => Err(Error::new("the recorder has stopped")),
            _ => Ok(unsafe { item.assume_init() }),
        }
    }

    fn first_child(self) -> Self {
        Self {
            index: self.index + 1,
            ..self
        }
    }

    fn visit_children<'de, V: Visitor<'de>>(
        self,
        item: native::Item,
        visitor: V,
    ) -> Result<V::Value, Error> {
        let mut children = Children {
            next: self.first_child(),
            left: item.count,
            has_names: item.kind != native::MAP,
        };
        let value = match item.kind {
            native::LIST | native::SET => visitor.visit_seq(&mut children)?,
            _ => visitor.visit_map(&mut children)?,
        };
        match children.left {
            0 => Ok(value),
            _ => Err(Error::new(
                "the log has more elements than the program takes",
            )),
        }
    }
}

macro_rules! wide_integers {
    ($($method:ident => $visit:ident),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            match self.get(native::ANY)? {
                item if item.kind == native::STRING => visitor.$visit(item.text()?.parse().map_err(Error::new)?),
                _ => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Reader {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let item = self.get(native::ANY)?;
        match item.kind {
            native::NULL => visitor.visit_unit(),
            native::BOOL => visitor.visit_bool(item.bits != 0),
            native::I64 => visitor.visit_i64(item.bits as i64),
            native::U64 => visitor.visit_u64(item.bits),
            native::F32 => visitor.visit_f32(f32::from_bits(item.bits as u32)),
            native::F64 => visitor.visit_f64(f64::from_bits(item.bits)),
            native::ENUM if item.size == 0 => visitor.visit_i64(item.bits as i64),
            native::STRING | native::ENUM => visitor.visit_str(item.text()?),
            native::BLOB => visitor.visit_bytes(item.bytes()),
            native::LIST | native::SET | native::MAP | native::STRUCT | native::CHOICE => {
                self.visit_children(item, visitor)
            }
            _ => Err(Error::new(
                "a shared object cannot be restored through serde",
            )),
        }
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_f32(f32::from_bits(self.get(native::F32)?.bits as u32))
    }

    wide_integers!(deserialize_i128 => visit_i128, deserialize_u128 => visit_u128);

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.get(native::ANY)?.kind {
            native::NULL => visitor.visit_none(),
            native::CHOICE if self.first_child().get(native::ANY)?.name_text()? == native::SOME => {
                visitor.visit_some(self.first_child())
            }
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.get(native::STRUCT)?;
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let item = self.get(native::ANY)?;
        match item.kind {
            native::CHOICE => visitor.visit_enum(self.first_child()),
            native::ENUM | native::STRING if item.size > 0 => {
                visitor.visit_enum(item.text()?.into_deserializer())
            }
            _ => visitor.visit_enum((self.get(native::U32)?.bits as u32).into_deserializer()),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(Error::new(
            "the log has this member, and the program has not",
        ))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f64 char str string bytes byte_buf unit seq tuple
        tuple_struct map struct identifier
    }
}

/// What a choice holds.
impl<'de> de::EnumAccess<'de> for Reader {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Error> {
        Ok((seed.deserialize(self.get(native::ANY)?.name()?)?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Reader {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        self.get(native::NULL).map(drop)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Error> {
        de::Deserializer::deserialize_any(self, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        de::Deserializer::deserialize_any(self, visitor)
    }
}

struct Children {
    next: Reader,
    left: u32,
    has_names: bool,
}

impl Children {
    fn take(&mut self) -> Result<Reader, Error> {
        let taken = self.next;
        self.next.index = taken.get(native::ANY)?.next;
        Ok(taken)
    }
}

impl<'de> de::SeqAccess<'de> for Children {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        if self.left == 0 {
            return Ok(None);
        }
        self.left -= 1;
        seed.deserialize(self.take()?).map(Some)
    }
}

impl<'de> de::MapAccess<'de> for Children {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        if self.left == 0 {
            return Ok(None);
        }
        self.left -= 1;
        if self.has_names {
            return seed
                .deserialize(self.next.get(native::ANY)?.name()?)
                .map(Some);
        }
        seed.deserialize(self.take()?).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(self.take()?)
    }
}
