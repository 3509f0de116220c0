//! Writes a payload's type and its content apart, in one pass. Serde gives them only as two fields of one struct.

use serde::ser::{Error as _, Impossible, SerializeStruct};
use serde::{Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Error, Result};

use crate::Payload;

#[derive(Default)]
struct Parts {
    kind: String,
    content: Box<RawValue>,
}

type Never = Impossible<Parts, Error>;

pub(super) fn split(payload: &Payload) -> Result<(String, Box<RawValue>)> {
    payload.serialize(Parts::default()).map(|parts| (parts.kind, parts.content))
}

macro_rules! refuse {
    ($($method:ident $(<$value:ident>)? ($($argument:ty),*) -> $made:ty;)*) => {
        $(fn $method $(<$value: ?Sized + Serialize>)? (self, $(_: $argument),*) -> Result<$made> {
            Err(Error::custom("a payload is a type and its content"))
        })*
    };
}

impl Serializer for Parts {
    type Ok = Self;
    type Error = Error;
    type SerializeStruct = Self;
    type SerializeSeq = Never;
    type SerializeTuple = Never;
    type SerializeTupleStruct = Never;
    type SerializeTupleVariant = Never;
    type SerializeMap = Never;
    type SerializeStructVariant = Never;

    fn serialize_struct(self, _: &str, _: usize) -> Result<Self> {
        Ok(self)
    }

    refuse! {
        serialize_bool(bool) -> Self; serialize_char(char) -> Self; serialize_str(&str) -> Self;
        serialize_i8(i8) -> Self; serialize_i16(i16) -> Self; serialize_i32(i32) -> Self; serialize_i64(i64) -> Self;
        serialize_u8(u8) -> Self; serialize_u16(u16) -> Self; serialize_u32(u32) -> Self; serialize_u64(u64) -> Self;
        serialize_f32(f32) -> Self; serialize_f64(f64) -> Self; serialize_bytes(&[u8]) -> Self;
        serialize_none() -> Self; serialize_some<T>(&T) -> Self; serialize_unit() -> Self;
        serialize_unit_struct(&str) -> Self; serialize_unit_variant(&str, u32, &str) -> Self;
        serialize_newtype_struct<T>(&str, &T) -> Self; serialize_newtype_variant<T>(&str, u32, &str, &T) -> Self;
        serialize_seq(Option<usize>) -> Never; serialize_map(Option<usize>) -> Never; serialize_tuple(usize) -> Never;
        serialize_tuple_struct(&str, usize) -> Never; serialize_tuple_variant(&str, u32, &str, usize) -> Never;
        serialize_struct_variant(&str, u32, &str, usize) -> Never;
    }
}

impl SerializeStruct for Parts {
    type Ok = Self;
    type Error = Error;

    fn serialize_field<T: ?Sized + Serialize>(&mut self, name: &str, value: &T) -> Result<()> {
        match name {
            "type" => self.kind = serde_json::from_value(serde_json::to_value(value)?)?,
            _ => self.content = to_raw_value(value)?,
        }
        Ok(())
    }

    fn end(self) -> Result<Self> {
        Ok(self)
    }
}
