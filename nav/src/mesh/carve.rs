//! Holes that come, move and go while the game runs.

use std::sync::Arc;

use glam::Vec3;

use super::{Cutter, NavMesh, Surface};
use crate::bake::settings::setters;
use crate::codec::{Codec, Reader, fields};
use crate::data::BakedTile;
use crate::error::{InvalidValue, require, within};
use crate::level::Effect;
use crate::{Bounds, CarverId, DataError, EditError, Pose, SurfaceId, Volume};

/// When a carver that has moved cuts its hole again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum CarveMode {
    /// The hole follows as soon as the carver has moved by its threshold.
    #[default]
    WhileMoving,
    /// There is no hole until the carver has stood for its stationary time.
    WhenStationary,
}

/// A volume that cuts a hole in every surface it touches, grown by that surface's agent radius.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Carver {
    /// The shape and place.
    pub volume: Volume,
    /// When it carves again after moving.
    pub mode: CarveMode,
    /// How far a corner must move, in metres, for the carver to count as moved. Default 0.1.
    pub move_threshold: f32,
    /// How long it must stand, in seconds, under [`CarveMode::WhenStationary`]. Default 0.5.
    pub stationary_time: f32,
    /// Whether it cuts at all. Its stationary time passes either way. Default true.
    pub enabled: bool,
    /// The [platform](crate::NavMeshSurface::is_platform) in whose space the volume is given. It then cuts that alone,
    /// and moves with it. By default it is in world space, and cuts no platform.
    pub platform: Option<SurfaceId>,
}

impl From<Volume> for Carver {
    fn from(volume: Volume) -> Self {
        Self {
            volume,
            mode: CarveMode::default(),
            move_threshold: 0.1,
            stationary_time: 0.5,
            enabled: true,
            platform: None,
        }
    }
}

impl Carver {
    setters!(with_mode(mode: CarveMode), with_move_threshold(move_threshold: f32), with_stationary_time(stationary_time: f32), with_enabled(enabled: bool), with_platform(platform: SurfaceId));

    fn validate(&self) -> Result<(), InvalidValue> {
        within("move_threshold", self.move_threshold, 0.0, 1e6)?;
        within("stationary_time", self.stationary_time, 0.0, 1e4)?;
        self.volume.validate()
    }
}

#[derive(Clone, Debug)]
pub(super) struct Carving {
    pub carver: Carver,
    /// Where the carver was when it last counted as moved. This is what is cut.
    anchor: Volume,
    anchor_bounds: Bounds,
    /// The seconds left until it has stood long enough; `None` once it has.
    wait: Option<f32>,
}

fields!(Carver { volume, mode, move_threshold, stationary_time, enabled; platform });
fields!(Carving { carver, anchor, anchor_bounds, wait });

impl Codec for CarveMode {
    fn put(&self, out: &mut Vec<u8>) {
        (*self == Self::WhenStationary).put(out);
    }

    fn take(input: &mut Reader) -> Result<Self, DataError> {
        Ok(if input.take()? { Self::WhenStationary } else { Self::WhileMoving })
    }
}

impl Carving {
    fn new(carver: Carver) -> Self {
        let wait = (carver.mode == CarveMode::WhenStationary).then_some(carver.stationary_time);
        Self { anchor: carver.volume.clone(), anchor_bounds: carver.volume.bounds(), wait, carver }
    }

    pub fn is_waiting(&self) -> bool {
        self.wait.is_some()
    }

    pub fn validate(&self) -> Result<(), InvalidValue> {
        self.carver.validate()?;
        self.anchor.validate()?;
        require(
            self.anchor_bounds == self.anchor.bounds(),
            "a carver's box",
            self.anchor_bounds,
            "round its volume",
        )?;
        within("a carver's wait", self.wait.unwrap_or(0.0), 0.0, 1e4)
    }

    fn cuts(&self) -> bool {
        self.carver.enabled && !self.is_waiting()
    }

    /// What it cuts out of a surface, if that may be within `near`, which is in the surface's frame of edits.
    pub fn cutter(&self, id: SurfaceId, surface: &Surface, near: &Bounds) -> Option<Cutter> {
        let applies = self.carver.platform == surface.public.is_platform.then_some(id);
        (applies && self.cuts() && self.anchor_bounds.intersects(near)).then(|| {
            Cutter::new(&self.anchor, Effect::Obstacle, &surface.frame_of_edits(), surface.settings())
        })?
    }

    fn hole(&self) -> Option<(Volume, Option<SurfaceId>)> {
        self.cuts().then(|| (self.anchor.clone(), self.carver.platform))
    }
}

impl NavMesh {
    /// Adds a [`Carver`], or a [`Volume`] that carves at once. Like every change to a carver, it
    /// takes effect in [`update`](Self::update) or [`flush`](Self::flush).
    ///
    /// ```
    /// # use throng_nav::{Level, NavMesh, NavMeshBuildSettings, NavMeshQueryFilter, Volume};
    /// # let mut level = Level::new();
    /// # level.add_box([-10.0, -0.5, -10.0], [10.0, 0.0, 10.0]);
    /// # let mut nav = NavMesh::bake(&level, &NavMeshBuildSettings::default())?;
    /// let filter = NavMeshQueryFilter::default();
    /// let barrel = nav.add_carver(Volume::cylinder([0.0, 1.0, 0.0], 2.0, 2.0))?;
    /// nav.flush();
    /// assert!(nav.raycast([-5.0, 0.0, 0.0], [5.0, 0.0, 0.0], &filter)?.blocked);
    ///
    /// nav.remove_carver(barrel)?;
    /// nav.flush();
    /// assert!(!nav.raycast([-5.0, 0.0, 0.0], [5.0, 0.0, 0.0], &filter)?.blocked);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the volume is malformed or concave, a setting is out of range, or its platform is stale or is none.
    pub fn add_carver(&mut self, carver: impl Into<Carver>) -> Result<CarverId, EditError> {
        let carver = carver.into();
        carver.validate()?;
        self.check_platform(carver.platform)?;
        Ok(self.insert_carver(carver))
    }

    pub(super) fn insert_carver(&mut self, carver: Carver) -> CarverId {
        let carving = Carving::new(carver);
        self.carvers_waiting |= carving.is_waiting();
        self.mark_dirty(carving.hole());
        CarverId(Arc::make_mut(&mut self.carvers).insert(carving))
    }

    /// A carver, unless the handle is stale.
    pub fn carver(&self, id: CarverId) -> Option<&Carver> {
        self.carvers.get(id.0).map(|carving| &carving.carver)
    }

    /// Every carver, whether or not it is enabled.
    pub fn carvers(&self) -> impl Iterator<Item = (CarverId, &Carver)> {
        self.carvers.iter().map(|(key, carving)| (CarverId(key), &carving.carver))
    }

    /// Changes a carver. A move by less than its threshold leaves the hole where it is.
    ///
    /// # Errors
    /// If the handle is stale, or for the reasons of [`add_carver`](Self::add_carver).
    pub fn set_carver(&mut self, id: CarverId, carver: impl Into<Carver>) -> Result<(), EditError> {
        let carver = carver.into();
        carver.validate()?;
        self.check_platform(carver.platform)?;
        let carving = Arc::make_mut(&mut self.carvers).get_mut(id.0).ok_or(EditError::Stale)?;
        let strays = |(now, then): (Vec3, Vec3)| now != then && now.distance(then) >= carver.move_threshold;
        let moved = carver.platform != carving.carver.platform
            || carver.volume.outline.len() != carving.anchor.outline.len()
            || carver.volume.corners().zip(carving.anchor.corners()).any(strays);
        if !moved && carver.mode == carving.carver.mode {
            let switched = carver.enabled != carving.carver.enabled && !carving.is_waiting();
            let hole = switched.then(|| (carving.anchor.clone(), carver.platform));
            carving.carver = carver;
            self.mark_dirty(hole);
            return Ok(());
        }
        let old = std::mem::replace(carving, Carving::new(carver)).hole();
        let new = carving.hole();
        self.carvers_waiting |= carving.is_waiting();
        self.mark_dirty(old);
        self.mark_dirty(new);
        Ok(())
    }

    /// Moves a carver's centre to `pose`.
    ///
    /// # Errors
    /// If the handle is stale or the pose invalid.
    pub fn move_carver(&mut self, id: CarverId, pose: Pose) -> Result<(), EditError> {
        let mut carver = self.carver(id).ok_or(EditError::Stale)?.clone();
        carver.volume.pose = pose;
        self.set_carver(id, carver)
    }

    /// Switches a carver's hole on or off, as when a door shuts or opens. [`Carver::enabled`] reads it back.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_carver_enabled(&mut self, id: CarverId, enabled: bool) -> Result<(), EditError> {
        self.set_carver(id, self.carver(id).ok_or(EditError::Stale)?.clone().with_enabled(enabled))
    }

    /// Removes a carver, which restores exactly the polygons that it cut.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn remove_carver(&mut self, id: CarverId) -> Result<Carver, EditError> {
        let carving = Arc::make_mut(&mut self.carvers).remove(id.0).ok_or(EditError::Stale)?;
        self.mark_dirty(carving.hole());
        Ok(carving.carver)
    }

    pub(super) fn advance_timers(&mut self, dt: f32) {
        // Thirty steps of a sixtieth must make half a second, however they round.
        const ROUNDING: f32 = 1e-5;
        let waiting: Vec<u64> =
            self.carvers.iter().filter(|entry| entry.1.is_waiting()).map(|entry| entry.0).collect();
        self.carvers_waiting = false;
        for key in waiting {
            let Some(carving) = Arc::make_mut(&mut self.carvers).get_mut(key) else { continue };
            carving.wait = carving.wait.map(|left| left - dt).filter(|&left| left > ROUNDING);
            if carving.is_waiting() {
                self.carvers_waiting = true;
            } else {
                *carving = Carving { wait: None, ..Carving::new(carving.carver.clone()) };
                let hole = carving.hole();
                self.mark_dirty(hole);
            }
        }
    }

    /// The holes that a tile should have now.
    pub(super) fn cuts_for(&self, id: SurfaceId, surface: &Surface, baked: &BakedTile) -> Vec<Cutter> {
        let settings = surface.settings();
        let corners = baked.visible_faces().flat_map(|face| face.corners.iter().copied());
        let bounds = Bounds::of(corners.chain(baked.heights.detail.iter().flat_map(|entry| entry.0)));
        let reach = 2.0 * (settings.radius + settings.voxel_height()) + settings.height;
        let near = surface.frame_of_edits().world_bounds(bounds).grown(Vec3::splat(reach));
        let cutters = self.carvers.iter().filter_map(|(_, carving)| carving.cutter(id, surface, &near));
        cutters.filter(|cutter| cutter.bounds.intersects(&bounds)).collect()
    }
}
