//! Jumps, ladders, doors and lifts.

use std::mem::MaybeUninit;

use throng::{AgentType, NavMeshLink};

use crate::crowd::edit_mesh;
use crate::error::{Outcome, ThrongResult, guard};
use crate::growable::{self, Growable};
use crate::level::THRONG_AREA_JUMP;
use crate::memory::give;
use crate::values::{ThrongCrowd, ThrongLinkId, ThrongSurfaceId, ThrongVec3, narrow, unless_zero};

/// Opens a link to every agent type.
pub const THRONG_ANY_AGENT_TYPE: u32 = 0xFFFF_FFFF;

/// A straight way between two points of the mesh. While an end is not near the mesh, it is not used.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongLink {
    /// `sizeof` this struct.
    pub size: u32,
    /// Where it starts, in metres.
    pub from: ThrongVec3,
    /// Where it ends, in metres.
    pub to: ThrongVec3,
    /// Metres; 0.
    pub width: f32,
    /// Whether it can also be crossed from its end; 1.
    pub two_way: u32,
    /// Its area, which filters can forbid; `THRONG_AREA_JUMP`.
    pub area: u32,
    /// What a metre of it costs, at least 1; 0, for what its area costs.
    pub cost: f32,
    /// Whether routes may use it; 1.
    pub enabled: u32,
    /// The one agent type that may use it; `THRONG_ANY_AGENT_TYPE`.
    pub agent_type: u32,
    /// A filter uses it if it shares one of these bits; all.
    pub route_layers: u32,
    /// How many agents may be on it at once; 0, for any number.
    pub capacity: u32,
    /// How long a crossing takes, in seconds; -1, for the agent's own speed.
    pub duration: f32,
    /// Agents enter it only while its ends are at most this many metres apart, and wait for that; 0, for no limit.
    pub max_length: f32,
}

// SAFETY: it is `repr(C)`, starts with its size, has no padding, and any bits are valid.
unsafe impl Growable for ThrongLink {}

impl Default for ThrongLink {
    fn default() -> Self {
        Self {
            size: size_of::<Self>() as u32,
            from: ThrongVec3::default(),
            to: ThrongVec3::default(),
            width: 0.0,
            two_way: 1,
            area: THRONG_AREA_JUMP,
            cost: 0.0,
            enabled: 1,
            agent_type: THRONG_ANY_AGENT_TYPE,
            route_layers: u32::MAX,
            capacity: 0,
            duration: -1.0,
            max_length: 0.0,
        }
    }
}

impl ThrongLink {
    fn to_rust(self) -> Outcome<NavMeshLink> {
        let mut link = NavMeshLink::new(self.from, self.to)
            .with_width(self.width)
            .with_two_way(self.two_way != 0)
            .with_area(narrow("area", self.area)?)
            .with_enabled(self.enabled != 0)
            .with_route_layers(self.route_layers);
        if self.agent_type != THRONG_ANY_AGENT_TYPE {
            link.agent_type = Some(AgentType(narrow("agent_type", self.agent_type)?));
        }
        link.cost = unless_zero(self.cost);
        link.max_length = unless_zero(self.max_length);
        link.capacity = unless_zero(self.capacity);
        link.duration = (self.duration != -1.0).then_some(self.duration);
        Ok(link)
    }
}

/// Sets the defaults. `size` is the struct's `sizeof`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_link_init(link: *mut ThrongLink, size: usize) -> ThrongResult {
    // SAFETY: the caller passes null or `size` bytes to write.
    guard(|| unsafe { growable::write_sized("link", link, size, ThrongLink::default()) })
}

/// Adds a link.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_link_add(
    crowd: ThrongCrowd,
    link: *const ThrongLink,
    id: Option<&mut MaybeUninit<ThrongLinkId>>,
) -> ThrongResult {
    guard(|| {
        // SAFETY: the caller passes null or a struct that is as long as its `size` says.
        let link = unsafe { growable::read("link", link) }?.to_rust()?;
        give("id", id, || Ok(edit_mesh(crowd, |mesh| mesh.add_link(link))?.into()))
    })
}

/// Adds a link whose start, end or both lie on platforms, and are given in their spaces. A handle of 0 is for an end
/// in world space.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_link_add_on_platforms(
    crowd: ThrongCrowd,
    link: *const ThrongLink,
    from_platform: ThrongSurfaceId,
    to_platform: ThrongSurfaceId,
    id: Option<&mut MaybeUninit<ThrongLinkId>>,
) -> ThrongResult {
    guard(|| {
        // SAFETY: the caller passes null or a struct that is as long as its `size` says.
        let mut link = unsafe { growable::read("link", link) }?.to_rust()?;
        [link.from_platform, link.to_platform] =
            [from_platform, to_platform].map(|platform| (platform.bits != 0).then(|| platform.into()));
        give("id", id, || Ok(edit_mesh(crowd, |mesh| mesh.add_link(link))?.into()))
    })
}

/// Moves a link, switches it, or changes anything else about it. Its ends stay on their platforms.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_link_set(
    crowd: ThrongCrowd,
    id: ThrongLinkId,
    link: *const ThrongLink,
) -> ThrongResult {
    guard(|| {
        // SAFETY: the caller passes null or a struct that is as long as its `size` says.
        let mut link = unsafe { growable::read("link", link) }?.to_rust()?;
        edit_mesh(crowd, |mesh| {
            if let Some(old) = mesh.link(id.into()) {
                (link.from_platform, link.to_platform) = (old.from_platform, old.to_platform);
            }
            mesh.set_link(id.into(), link)
        })
    })
}

/// Takes a link out for good.
#[unsafe(no_mangle)]
pub extern "C" fn throng_link_remove(crowd: ThrongCrowd, id: ThrongLinkId) -> ThrongResult {
    guard(|| edit_mesh(crowd, |mesh| mesh.remove_link(id.into()).map(drop)))
}
