//! Values that check themselves as they are read, so that an error carries its line and column.

use std::fmt;

use std::sync::Arc;

use glam::Vec3;
use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};

macro_rules! checked_number {
    ($(#[$doc:meta])* $name:ident, $holds:expr, $wanted:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
        #[serde(try_from = "f32")]
        pub struct $name(pub f32);

        impl TryFrom<f32> for $name {
            type Error = String;

            fn try_from(value: f32) -> Result<Self, String> {
                let holds: fn(f32) -> bool = $holds;
                if value.is_finite() && holds(value) {
                    Ok(Self(value))
                } else {
                    Err(format!("must be {}, not {value}", $wanted))
                }
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                text.parse::<f32>().map_err(|_| format!("must be {}", $wanted))?.try_into()
            }
        }
    };
}

checked_number!(
    /// A finite number.
    Finite, |_| true, "a finite number"
);
checked_number!(
    /// A finite number above zero.
    Positive, |value| value > 0.0, "a finite number above 0"
);
checked_number!(
    /// A finite number that is not below zero.
    NonNegative, |value| value >= 0.0, "a finite number, 0 or more"
);

/// Three finite coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "Vec<Finite>")]
pub struct Point(pub Vec3);

impl Point {
    /// The point at `x` and `z` on the ground plane.
    pub fn ground(x: f32, z: f32) -> Self {
        Self(Vec3::new(x, 0.0, z))
    }
}

impl TryFrom<Vec<Finite>> for Point {
    type Error = String;

    fn try_from(numbers: Vec<Finite>) -> Result<Self, String> {
        match numbers[..] {
            [x, y, z] => Ok(Self(Vec3::new(x.0, y.0, z.0))),
            _ => Err(format!("a point is [x, y, z] with y up, but this has {} numbers", numbers.len())),
        }
    }
}

/// A box along the axes, with `min` nowhere above `max`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Corners")]
pub struct Bounds {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a box such as { min = [0, 0, 0], max = [1, 1, 1] }")]
struct Corners {
    min: Point,
    max: Point,
}

impl TryFrom<Corners> for Bounds {
    type Error = String;

    fn try_from(corners: Corners) -> Result<Self, String> {
        Self::checked(corners.min.0, corners.max.0)
    }
}

impl Bounds {
    /// The box between two corners that are known to be in order.
    pub fn new(min: impl Into<Vec3>, max: impl Into<Vec3>) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    /// The box between two corners, or a message if they are the wrong way round.
    pub fn checked(min: Vec3, max: Vec3) -> Result<Self, String> {
        if min.cmple(max).all() {
            Ok(Self { min, max })
        } else {
            Err(format!("min {min} lies above max {max}"))
        }
    }

    /// The smallest box round `points`, if there are any.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        points.into_iter().map(|point| Self::new(point, point)).reduce(Self::union)
    }

    /// The smallest box round both.
    pub fn union(self, other: Self) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max))
    }

    /// This box with `margin` added on every side.
    pub fn grown(self, margin: Vec3) -> Self {
        Self::new(self.min - margin, self.max + margin)
    }

    /// Its lengths along the axes.
    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    /// Whether `point` is inside or on a face.
    pub fn contains(self, point: Vec3) -> bool {
        self.min.cmple(point).all() && point.cmple(self.max).all()
    }
}

/// Where a group goes.
#[derive(Clone, Debug, PartialEq)]
pub enum Goals {
    /// One point for all, or one each.
    Points(Arc<[Point]>),
    /// A reachable point drawn for each agent.
    Random,
    /// The quickest exit.
    Exit,
}

impl<'de> Deserialize<'de> for Goals {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(GoalsVisitor)
    }
}

struct GoalsVisitor;

impl<'de> Visitor<'de> for GoalsVisitor {
    type Value = Goals;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list of points such as [[5, 0, 0]], \"exit\", or \"random\"")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Goals, E> {
        match text {
            "random" => Ok(Goals::Random),
            "exit" => Ok(Goals::Exit),
            _ => Err(E::invalid_value(de::Unexpected::Str(text), &self)),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, points: A) -> Result<Goals, A::Error> {
        Arc::deserialize(de::value::SeqAccessDeserializer::new(points)).map(Goals::Points)
    }
}
