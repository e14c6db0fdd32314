//! Values as little-endian bytes, field by field in the order that each type lists them.

use std::collections::VecDeque;

use glam::Vec3;

/// What is wrong with the bytes.
pub(crate) struct Damage(pub &'static str);

pub(crate) struct Reader<'a>(pub &'a [u8]);

impl Reader<'_> {
    fn take<const N: usize>(&mut self) -> Result<[u8; N], Damage> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or(Damage("it ends too soon"))?;
        self.0 = rest;
        Ok(*bytes)
    }
}

pub(crate) trait Record: Sized {
    fn write(&self, out: &mut Vec<u8>);
    fn read(reader: &mut Reader<'_>) -> Result<Self, Damage>;

    fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write(&mut bytes);
        bytes
    }
}

/// Makes a struct a [`Record`].
macro_rules! record {
    ($name:ty { $($field:tt),+ $(,)? }) => {
        impl crate::snapshot::Record for $name {
            fn write(&self, out: &mut Vec<u8>) {
                $(crate::snapshot::Record::write(&self.$field, out);)+
            }

            #[allow(clippy::init_numbered_fields)]
            fn read(reader: &mut crate::snapshot::Reader<'_>) -> Result<Self, crate::snapshot::Damage> {
                Ok(Self { $($field: crate::snapshot::Record::read(reader)?,)+ })
            }
        }
    };
}

/// Makes an enum without fields a [`Record`] of one byte.
macro_rules! choice {
    ($name:ty { $($variant:ident = $byte:literal),+ $(,)? }) => {
        impl crate::snapshot::Record for $name {
            fn write(&self, out: &mut Vec<u8>) {
                out.push(match self { $(Self::$variant => $byte,)+ });
            }

            fn read(reader: &mut crate::snapshot::Reader<'_>) -> Result<Self, crate::snapshot::Damage> {
                match <u8 as crate::snapshot::Record>::read(reader)? {
                    $($byte => Ok(Self::$variant),)+
                    _ => Err(crate::snapshot::Damage(concat!("unknown ", stringify!($name)))),
                }
            }
        }
    };
}

/// Makes a set of flags a [`Record`].
macro_rules! flags {
    ($name:ty) => {
        impl crate::snapshot::Record for $name {
            fn write(&self, out: &mut Vec<u8>) {
                crate::snapshot::Record::write(&self.bits(), out);
            }

            fn read(reader: &mut crate::snapshot::Reader<'_>) -> Result<Self, crate::snapshot::Damage> {
                Self::from_bits(crate::snapshot::Record::read(reader)?)
                    .ok_or(crate::snapshot::Damage("unknown flags"))
            }
        }
    };
}

pub(crate) use {choice, flags, record};

macro_rules! integers {
    ($($integer:ty),+) => {$(
        impl Record for $integer {
            fn write(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(&self.to_le_bytes());
            }

            fn read(reader: &mut Reader<'_>) -> Result<Self, Damage> {
                reader.take().map(Self::from_le_bytes)
            }
        }
    )+};
}

integers!(u8, u16, u32, u64);
record!(Vec3 { x, y, z });

impl Record for f32 {
    fn write(&self, out: &mut Vec<u8>) {
        self.to_bits().write(out);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Damage> {
        Some(Self::from_bits(u32::read(reader)?))
            .filter(|value| value.is_finite())
            .ok_or(Damage("a number is not finite"))
    }
}

impl Record for bool {
    fn write(&self, out: &mut Vec<u8>) {
        out.push(u8::from(*self));
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Damage> {
        Some(u8::read(reader)?)
            .filter(|&byte| byte <= 1)
            .map(|byte| byte == 1)
            .ok_or(Damage("a switch is neither on nor off"))
    }
}

impl<T: Record> Record for Option<T> {
    fn write(&self, out: &mut Vec<u8>) {
        self.is_some().write(out);
        self.iter().for_each(|value| value.write(out));
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Damage> {
        bool::read(reader)?.then(|| T::read(reader)).transpose()
    }
}

macro_rules! lists {
    ($($list:ident),+) => {$(
        impl<T: Record> Record for $list<T> {
            fn write(&self, out: &mut Vec<u8>) {
                (self.len() as u32).write(out);
                self.iter().for_each(|item| item.write(out));
            }

            // The list grows as items are read, so a false count cannot make it large.
            fn read(reader: &mut Reader<'_>) -> Result<Self, Damage> {
                (0..u32::read(reader)?).map(|_| T::read(reader)).collect()
            }
        }
    )+};
}

lists!(Vec, VecDeque);
