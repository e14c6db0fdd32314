//! The bytes of public types, ours and those of the other crates.

use glam::Vec3;
use throng_avoidance::{AvoidanceLayers, Keep, Outline};
use throng_nav::{Corner, Jam, LinkId, Location, NavMeshQueryFilter, PolygonId, SurfaceId};

use super::{Damage, Reader, Record, choice, record};
use crate::{AgentId, Body, Event, EventKind, LinkCrossing, Movement, ObstacleShape, Preset};

choice!(Preset { Default = 0, Pedestrian = 1, Orca = 2 });
choice!(Movement { Walk = 0, Free = 1, Fly = 2 });
choice!(Body { Crowd = 0, Host = 1 });
record!(AvoidanceLayers { 0 });
record!(Location { position, polygon });
record!(Corner { position, link });
record!(Jam { center, radius, cost });
record!(LinkCrossing { link, from, to });
record!(Event { agent, kind });

macro_rules! handles {
    ($($handle:ty),+) => {$(
        impl Record for $handle {
            fn write(&self, out: &mut Vec<u8>) {
                self.to_bits().write(out);
            }

            fn read(reader: &mut Reader<'_>) -> Result<Self, Damage> {
                u64::read(reader).map(Self::from_bits)
            }
        }
    )+};
}

handles!(PolygonId, LinkId, SurfaceId);

impl Record for NavMeshQueryFilter {
    fn write(&self, out: &mut Vec<u8>) {
        NavMeshQueryFilter::write(self, out);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Damage> {
        NavMeshQueryFilter::read(&mut reader.0).map_err(|_| Damage("a filter is invalid"))
    }
}

const PLAIN_EVENTS: [EventKind; 7] = [
    EventKind::RouteReady,
    EventKind::RouteFailed,
    EventKind::CornerReached,
    EventKind::Arrived,
    EventKind::PartialRouteEnded,
    EventKind::Blocked,
    EventKind::Unblocked,
];
const LINK_ENTERED: u8 = 100;
const LINK_LEFT: u8 = 101;

const TARGET_EVENTS: [fn(AgentId) -> EventKind; 3] =
    [EventKind::TargetInRange, EventKind::TargetOutOfRange, EventKind::TargetLost];
const FIRST_OF_TARGET: u8 = 0xc0;

impl Record for EventKind {
    fn write(&self, out: &mut Vec<u8>) {
        match self {
            Self::LinkEntered(crossing) => {
                out.push(LINK_ENTERED);
                crossing.write(out);
            }
            Self::LinkLeft(link) => {
                out.push(LINK_LEFT);
                link.write(out);
            }
            Self::TargetInRange(target) | Self::TargetOutOfRange(target) | Self::TargetLost(target) => {
                out.push(
                    FIRST_OF_TARGET
                        + TARGET_EVENTS.iter().take_while(|kind| kind(*target) != *self).count() as u8,
                );
                target.write(out);
            }
            plain => out.push(PLAIN_EVENTS.iter().take_while(|&kind| kind != plain).count() as u8),
        }
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Damage> {
        match u8::read(reader)? {
            LINK_ENTERED => Record::read(reader).map(Self::LinkEntered),
            LINK_LEFT => Record::read(reader).map(Self::LinkLeft),
            byte @ FIRST_OF_TARGET.. => {
                let kind =
                    TARGET_EVENTS.get(usize::from(byte - FIRST_OF_TARGET)).ok_or(Damage("unknown event"))?;
                Record::read(reader).map(kind)
            }
            plain => PLAIN_EVENTS.get(usize::from(plain)).copied().ok_or(Damage("unknown event")),
        }
    }
}

impl Record for ObstacleShape {
    fn write(&self, out: &mut Vec<u8>) {
        match self {
            Self::Disc { center, radius, height } => {
                out.push(0);
                center.write(out);
                radius.write(out);
                height.write(out);
            }
            Self::Sphere { center, radius } => {
                out.push(1);
                center.write(out);
                radius.write(out);
            }
            Self::Outline(outline) => {
                out.push(if outline.keep() == Keep::Out { 2 } else { 3 });
                outline.points().to_vec().write(out);
                outline.height().write(out);
                outline.layers().write(out);
            }
        }
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Damage> {
        match u8::read(reader)? {
            0 => Ok(Self::Disc {
                center: Record::read(reader)?,
                radius: Record::read(reader)?,
                height: Record::read(reader)?,
            }),
            1 => Ok(Self::Sphere { center: Record::read(reader)?, radius: Record::read(reader)? }),
            kind @ (2 | 3) => {
                let outline = Outline::new(
                    Vec::<Vec3>::read(reader)?,
                    f32::read(reader)?,
                    if kind == 2 { Keep::Out } else { Keep::In },
                );
                Ok(Self::Outline(
                    outline.map_err(|_| Damage("an outline is invalid"))?.with_layers(Record::read(reader)?),
                ))
            }
            _ => Err(Damage("unknown obstacle")),
        }
    }
}
