//! What follows the version in a snapshot of version 1, in Borsh's encoding.

use borsh::BorshDeserialize;
use borsh::io::{Error, ErrorKind, Read, Result};

pub(super) type Point = [f32; 3];
/// A point and a polygon.
pub(super) type Location = (Point, u64);
/// The area mask, route layers, agent type, snap distances and area costs.
pub(super) type Filter = (u32, u32, u16, Option<(f32, f32)>, [f32; 32]);
/// The agent, a generation, a profile, both ends, a jam and the work done.
pub(super) type Job = (u64, u32, u32, Location, Location, Option<(Point, f32, f32)>, u32);

pub(super) fn unknown(what: &str) -> Error {
    Error::new(ErrorKind::InvalidData, format!("{what} is unknown"))
}

macro_rules! layouts {
    ($($name:ident { $($(#[$note:meta])* $field:ident: $kind:ty),+ $(,)? })+) => {$(
        pub(super) struct $name {
            $($(#[$note])* pub $field: $kind,)+
        }

        impl BorshDeserialize for $name {
            fn deserialize_reader<R: Read>(input: &mut R) -> Result<Self> {
                Ok(Self { $($field: BorshDeserialize::deserialize_reader(input)?,)+ })
            }
        }
    )+};
}

layouts! {
    Snapshot {
        ids: Vec<u64>,
        positions: Vec<Point>,
        velocities: Vec<Point>,
        footings: Vec<Footing>,
        walkers: Vec<Walker>,
        wishes: Vec<(Point, u32, u32)>,
        headings: Vec<(f32, f32)>,
        _calms: Vec<u8>,
        routes: Vec<Vec<(Point, Option<u64>)>>,
        deferences: Vec<Deference>,
        requests: Vec<Request>,
        orders: Vec<Order>,
        tick: u64,
        has_mesh: bool,
        slots: Slots,
        profiles: Vec<Profile>,
        free_profiles: Vec<u32>,
        last_profile: u32,
        obstacle_slots: Slots,
        obstacle_ids: Vec<u64>,
        obstacles: Vec<(Shape, Point, u32)>,
        searches: Searches,
        crossings: Vec<Crossing>,
        at_links: Vec<u64>,
        followers: Vec<u64>,
        watches: Vec<Watch>,
        pending_events: Vec<Event>,
        requested_searches: Vec<u64>,
        mesh_revision: u64,
        mesh_identity: u64,
        jumps_when_sorted: u64,
        events: Vec<Event>,
        search_budget: Option<u32>,
        mesh_state: Vec<u8>,
    }

    Footing { foot: Point, radius: f32, polygon: u64, speed: f32, profile: u32, up: Point, traits: u16, _signs: u8 }

    Walker {
        mode: u8,
        marks: u32,
        corner: Point,
        beyond: f32,
        approach: Point,
        look_again: f32,
        /// Progress along the route, the reach of a gathering, or the distance home, by the mode and the marks.
        milestone: f32,
        /// Seconds without progress on the route if it walks, or else on the way home.
        stalled: f32,
        clearance: f32,
        room: f32,
        stop: f32,
        swerve: f32,
    }

    Deference { leader: u64, _leader_row: u32, direction: Point, seconds_left: f32, hops: u8 }

    Order {
        goal: Location,
        drift: f32,
        target: u64,
        range: f32,
        drive: Point,
        ticket: u32,
        post: Point,
        returns: u8,
        last_return: u32,
        surface: Option<u64>,
    }

    Slots {
        /// A generation and a row each.
        entries: Vec<(u32, u32)>,
        free: Vec<u32>,
    }

    Profile {
        radius: f32,
        height: f32,
        base_offset: f32,
        speed: f32,
        acceleration: f32,
        angular_speed: f32,
        stopping_distance: f32,
        auto_brake: bool,
        auto_repath: bool,
        auto_traverse_links: bool,
        reroute_round_jams: bool,
        holds_post: bool,
        movement: u8,
        body: u8,
        filter: Filter,
        preset: u8,
        avoidance: bool,
        immovable: bool,
        priority: u8,
        avoidance_layers: u32,
        avoidance_mask: u32,
        neighbours: u32,
        neighbour_range: f32,
        time_horizon: f32,
        wall_time_horizon: f32,
        users: u32,
    }

    Searches {
        waiting: Vec<u64>,
        unfinished: Vec<Option<Job>>,
        /// A goal, a filter, and whether the field is built.
        fields: Vec<(Location, Filter, bool)>,
        backlog: u64,
        recent_work: u64,
        recent_count: u64,
        finished: u64,
        last_budget: u64,
        last_work: u64,
    }

    Crossing { agent: u64, link: u64, from: Point, to: Point, start: Point, elapsed: f32, duration: f32, headway: f32 }

    Watch {
        agent: u64,
        was_refused: bool,
        refused: Point,
        position_before: Point,
        velocity_before: Point,
        moved: Point,
        dt: f32,
        was_on_link: bool,
    }
}

fn take<T: BorshDeserialize>(input: &mut impl Read) -> Result<T> {
    T::deserialize_reader(input)
}

// These three start with a byte that tells what follows. Each is read into its form of version 2.

pub(super) struct Request(pub Option<(bool, Point)>);

impl BorshDeserialize for Request {
    fn deserialize_reader<R: Read>(input: &mut R) -> Result<Self> {
        match take::<u8>(input)? {
            0 => Ok(Self(None)),
            kind @ (1 | 2) => Ok(Self(Some((kind == 2, take(input)?)))),
            _ => Err(unknown("a request")),
        }
    }
}

pub(super) struct Shape(pub u8, pub Vec<Point>, pub f32, pub f32);

impl BorshDeserialize for Shape {
    fn deserialize_reader<R: Read>(input: &mut R) -> Result<Self> {
        match take::<u8>(input)? {
            0 => Ok(Self(0, vec![take(input)?], take(input)?, take(input)?)),
            1 => Ok(Self(1, vec![take(input)?], take(input)?, 0.0)),
            // The outline's own layers are a copy of its obstacle's.
            kind @ (2 | 3) => {
                take(input).map(|(points, height, _): (_, _, u32)| Self(kind, points, 0.0, height))
            }
            _ => Err(unknown("an obstacle")),
        }
    }
}

pub(super) struct Event(pub (u64, u8, u64, Option<[Point; 2]>));

impl BorshDeserialize for Event {
    fn deserialize_reader<R: Read>(input: &mut R) -> Result<Self> {
        let (agent, kind): (u64, u8) = take(input)?;
        Ok(Self(match kind {
            0..=2 => (agent, kind, 0, None),
            3..=6 => (agent, kind + 2, 0, None),
            100 => (agent, 3, take(input)?, Some(take(input)?)),
            101 => (agent, 4, take(input)?, None),
            0xc0..=0xc2 => (agent, kind - 0xc0 + 9, take(input)?, None),
            _ => return Err(unknown("an event")),
        }))
    }
}
