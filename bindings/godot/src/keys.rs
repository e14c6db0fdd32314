//! Reading named values from a dictionary, so that a wrong name or type is an error.

use anyhow::{Result, anyhow, bail};
use godot::prelude::*;

pub struct Keys<'a> {
    given: &'a VarDictionary,
    known: Vec<&'static str>,
}

impl<'a> Keys<'a> {
    /// What `read` makes of them. It is an error if one is left over.
    pub fn read<T>(given: &'a VarDictionary, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mut keys = Self { given, known: Vec::new() };
        let value = read(&mut keys)?;
        for key in given.keys_array().iter_shared().map(|key| key.to_string()) {
            if !keys.known.contains(&key.as_str()) {
                bail!("`{key}` is none of the keys: {}", keys.known.join(", "));
            }
        }
        Ok(value)
    }

    pub fn get<T: FromGodot>(&mut self, key: &'static str) -> Result<Option<T>> {
        self.known.push(key);
        let convert = |value: Variant| value.try_to_relaxed().map_err(|error| anyhow!("`{key}`: {error}"));
        self.given.get(key).map(convert).transpose()
    }

    pub fn or<T: FromGodot>(&mut self, key: &'static str, default: T) -> Result<T> {
        Ok(self.get(key)?.unwrap_or(default))
    }

    /// For a setting whose 0 stands for none.
    pub fn unless_zero<T: FromGodot + Default + PartialEq>(
        &mut self,
        key: &'static str,
    ) -> Result<Option<T>> {
        Ok(self.get(key)?.filter(|value| *value != T::default()))
    }

    /// The option that a key names.
    pub fn choice<T: Clone>(&mut self, key: &'static str, options: &[(&str, T)]) -> Result<Option<T>> {
        let Some(name) = self.get::<GString>(key)?.map(|name| name.to_string()) else { return Ok(None) };
        let names = || options.iter().map(|option| option.0).collect::<Vec<_>>().join(", ");
        let found = options.iter().find(|option| option.0 == name);
        found
            .map(|option| Some(option.1.clone()))
            .ok_or_else(|| anyhow!("`{key}` is `{name}`, and not one of {}", names()))
    }
}

/// Sets those of these fields that have a key of their own name.
macro_rules! read_fields {
    ($keys:expr, $target:expr, $($field:ident),+) => {
        $($target.$field = $keys.or(stringify!($field), $target.$field)?;)+
    };
}
pub(crate) use read_fields;
