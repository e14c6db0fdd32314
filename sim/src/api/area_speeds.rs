//! Setting and reading the speed in an area.

use throng_nav::area;

use super::crowd::Crowd;
use crate::model::{AreaSpeed, CrowdError, check_range};

impl Crowd {
    /// Gives agents a share of their top speed while they stand in `area`, from the next step on. They brake and
    /// speed up at their own acceleration, and their settings stay as they are.
    ///
    /// Speeds are measured in plan, as everywhere. Routes do not shun slow ground unless it also has a
    /// [cost](crate::NavMesh::set_area_cost), and the area of a link has no effect.
    ///
    /// ```
    /// # use throng::AreaSpeed;
    /// # let mut crowd = throng::Crowd::without_mesh();
    /// const STAIRS: u8 = 3;
    /// crowd.set_area_speed(STAIRS, AreaSpeed::sloped(0.4, 0.5))?;
    /// assert_eq!(crowd.area_speed(STAIRS).map(|speed| speed.down), Some(0.5));
    /// # Ok::<(), throng::CrowdError>(())
    /// ```
    #[doc(alias("stairs", "terrain_speed"))]
    pub fn set_area_speed(&mut self, area: u8, speed: AreaSpeed) -> Result<(), CrowdError> {
        check_range("area", area.into(), 0.0, (area::COUNT - 1) as f32)?;
        speed.validate()?;
        self.world.area_speeds.set(area, speed);
        Ok(())
    }

    /// The speed in `area`, or `None` if there is no area of that number.
    pub fn area_speed(&self, area: u8) -> Option<AreaSpeed> {
        (usize::from(area) < area::COUNT).then(|| self.world.area_speeds.get(area))
    }
}
