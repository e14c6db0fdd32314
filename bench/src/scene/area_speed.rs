//! The `speed` of an `[[area]]`.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, Visitor};
use throng::AreaSpeed;

/// One share of the top speed, or one up and one down.
#[derive(Clone, Copy, Debug)]
pub struct Shares(pub AreaSpeed);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sloped {
    up: f32,
    down: f32,
}

fn checked<E: de::Error>(speed: AreaSpeed) -> Result<Shares, E> {
    let cause = |_| E::custom("a share of the top speed must be between 0.01 and 10");
    speed.validate().map(|()| Shares(speed)).map_err(cause)
}

impl<'de> Deserialize<'de> for Shares {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(SharesVisitor)
    }
}

struct SharesVisitor;

impl<'de> Visitor<'de> for SharesVisitor {
    type Value = Shares;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a number, or two such as { up = 0.4, down = 0.5 }")
    }

    fn visit_i64<E: de::Error>(self, share: i64) -> Result<Shares, E> {
        checked(AreaSpeed::new(share as f32))
    }

    fn visit_f64<E: de::Error>(self, share: f64) -> Result<Shares, E> {
        checked(AreaSpeed::new(share as f32))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Shares, A::Error> {
        let Sloped { up, down } = Sloped::deserialize(de::value::MapAccessDeserializer::new(table))?;
        checked(AreaSpeed::sloped(up, down))
    }
}
