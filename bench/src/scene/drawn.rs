//! Numbers that are given outright, or drawn for each agent.

use std::fmt;
use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::{self, DeserializeOwned, Deserializer, IntoDeserializer, MapAccess, Visitor};

use super::values::{NonNegative, Positive};
use crate::random::Random;

/// A normal distribution ends this many standard deviations from its mean unless it is told, and never further out than
/// the second, which leaves out two in a thousand million.
const TAILS: [f32; 2] = [3.0, 6.0];

/// A kind of number that can be drawn. None is negative.
pub trait Number: Copy + DeserializeOwned {
    /// Whether a draw is rounded.
    const IS_WHOLE: bool = false;
    /// Whether it may be 0.
    const HAS_ZERO: bool = true;
    /// Its value.
    fn get(self) -> f32;
}

impl Number for Positive {
    const HAS_ZERO: bool = false;
    fn get(self) -> f32 {
        self.0
    }
}

impl Number for NonNegative {
    fn get(self) -> f32 {
        self.0
    }
}

impl Number for u8 {
    const IS_WHOLE: bool = true;
    fn get(self) -> f32 {
        self.into()
    }
}

impl Number for u32 {
    const IS_WHOLE: bool = true;
    fn get(self) -> f32 {
        self as f32
    }
}

/// A distribution between two ends, which are the same for a fixed number.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spread {
    /// The least that is drawn.
    pub min: f32,
    /// The most.
    pub max: f32,
    /// The mean and standard deviation of a normal distribution, before it is cut off. Without them it is uniform.
    bell: Option<(f32, f32)>,
    is_whole: bool,
}

impl Spread {
    /// Whether every draw is the same.
    pub fn is_fixed(self) -> bool {
        self.min == self.max
    }

    /// The mean that was asked for, or the middle.
    pub fn typical(self) -> f32 {
        self.bell.map_or(self.min + (self.max - self.min) / 2.0, |(mean, _)| mean)
    }

    /// One number.
    pub fn draw(self, random: &mut Random) -> f32 {
        // Rounding would give the two ends half a share each.
        let slack = if self.is_whole { 0.5 } else { 0.0 };
        loop {
            let value = random.between(self.min - slack, self.max + slack);
            let value = if self.is_whole { value.round() } else { value }.clamp(self.min, self.max);
            let sigmas = self.bell.map_or(0.0, |(mean, sd)| (value - mean) / sd);
            if self.is_fixed() || random.between(0.0, 1.0) < libm::expf(-0.5 * sigmas * sigmas) {
                return value;
            }
        }
    }
}

/// The value of a key such as `speed`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drawn<T>(pub Spread, PhantomData<T>);

impl<T: Number> From<T> for Drawn<T> {
    fn from(number: T) -> Self {
        Self(Spread { min: number.get(), max: number.get(), ..Spread::default() }, PhantomData)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table<T> {
    mean: Option<NonNegative>,
    sd: Option<NonNegative>,
    min: Option<T>,
    max: Option<T>,
}

impl<T: Number> Table<T> {
    fn spread(self) -> Result<Spread, String> {
        let (min, max) = (self.min.map(T::get), self.max.map(T::get));
        let (min, max, bell) = match (self.mean, self.sd, min, max) {
            (None, None, Some(min), Some(max)) if min <= max => (min, max, None),
            (_, _, Some(min), Some(max)) if min > max => {
                return Err(format!("min {min} lies above max {max}"));
            }
            (Some(NonNegative(mean)), Some(NonNegative(sd)), ..) => {
                let [near, far] = TAILS.map(|tail| tail * sd);
                let (min, max) = (min.unwrap_or((mean - near).max(0.0)), max.unwrap_or(mean + near));
                if !(min..=max).contains(&mean) {
                    return Err(format!("the mean, {mean}, lies outside `min` and `max`"));
                }
                let (min, max) = (min.max(mean - far), max.min(mean + far));
                if T::IS_WHOLE && min.ceil() > max.floor() {
                    return Err("no whole number is near enough to the mean".into());
                }
                if T::IS_WHOLE {
                    (min.ceil(), max.floor(), Some((mean, sd)))
                } else {
                    (min, max, Some((mean, sd)))
                }
            }
            _ => return Err("give `min` and `max`, or `mean` and `sd` with or without those".into()),
        };
        if min == 0.0 && !T::HAS_ZERO || !max.is_finite() {
            return Err(format!("it would be drawn from {min} to {max}; give a `min` and a `max`"));
        }
        Ok(Spread { min, max, bell, is_whole: T::IS_WHOLE })
    }
}

impl<'de, T: Number> Deserialize<'de> for Drawn<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(DrawnVisitor(PhantomData))
    }
}

struct DrawnVisitor<T>(PhantomData<T>);

impl<'de, T: Number> Visitor<'de> for DrawnVisitor<T> {
    type Value = Drawn<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a number, or a distribution such as { min = 1, max = 2 }")
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Drawn<T>, E> {
        T::deserialize(number.into_deserializer()).map(Drawn::from)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Drawn<T>, E> {
        T::deserialize(number.into_deserializer()).map(Drawn::from)
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Drawn<T>, A::Error> {
        let table = Table::<T>::deserialize(de::value::MapAccessDeserializer::new(table))?;
        Ok(Drawn(table.spread().map_err(de::Error::custom)?, PhantomData))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moments<T: Number>(table: &str) -> [f32; 4] {
        let spread = Drawn::<T>::deserialize(table.parse::<toml::Value>().unwrap()).unwrap().0;
        let draws: Vec<f32> = (0..20_000).map(|key| spread.draw(&mut Random::keyed(&[key]))).collect();
        let mean = draws.iter().sum::<f32>() / 20_000.0;
        let variance = draws.iter().map(|draw| (draw - mean).powi(2)).sum::<f32>() / 20_000.0;
        let [min, max] = [f32::min, f32::max].map(|pick| draws.iter().copied().reduce(pick).unwrap());
        [mean, variance.sqrt(), min, max]
    }

    #[test]
    fn draws_have_the_mean_spread_and_ends_that_were_asked_for() {
        for (found, expected) in [
            (
                moments::<Positive>("{ mean = 1.34, sd = 0.2, min = 0.9, max = 1.78 }"),
                [1.34, 0.183, 0.9, 1.78],
            ),
            (moments::<NonNegative>("{ min = 1, max = 2 }"), [1.5, 0.289, 1.0, 2.0]),
            (moments::<NonNegative>("{ mean = 2, sd = 0 }"), [2.0, 0.0, 2.0, 2.0]),
            (moments::<u8>("{ min = 1, max = 3 }"), [2.0, 0.816, 1.0, 3.0]),
        ] {
            assert!(
                found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.015),
                "{found:?}, {expected:?}"
            );
        }
    }
}
