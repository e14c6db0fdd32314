//! One crowd, its steps and its snapshots. Other modules add its further calls.

use godot::prelude::*;
use throng::{AreaSpeed, Crowd, NavMesh, RenderFrame, Snapshot};

use crate::settings;
use crate::values::done;

/// A crowd without nodes: agents, groups, surfaces, links and obstacles by their ids, in metres and seconds.
///
/// A `ThrongWorld` has one as its `server`. A call that is refused changes nothing, pushes an error with the cause, and
/// returns false, 0 or something empty.
#[derive(GodotClass)]
#[class(tool, init, base = RefCounted)]
pub struct ThrongServer {
    #[init(val = Crowd::new(NavMesh::new()))]
    pub(crate) crowd: Crowd,
    #[init(val = RenderFrame::with_transforms())]
    pub(crate) frame: RenderFrame,
}

#[godot_api]
impl ThrongServer {
    /// Replaces how it does its work: `threads` and `search_budget`, where 0 leaves it to Throng, and `keep_left`.
    #[func]
    fn configure(&mut self, settings: VarDictionary) -> bool {
        done("configure", || Ok(self.crowd.configure(&settings::crowd(&settings)?)?))
    }

    /// Advances every agent.
    #[func]
    fn step(&mut self, seconds: f32) -> bool {
        done("step", || Ok(self.crowd.step(seconds)?))
    }

    /// Sets what a metre of an area costs a route, from 1, and the share of their top speed that agents have there.
    #[func]
    fn set_area(&mut self, area: u8, cost: f32, speed: f32) -> bool {
        done("set_area", || {
            AreaSpeed::new(speed).validate()?;
            self.crowd.nav_mesh_mut().set_area_cost(area, cost)?;
            Ok(self.crowd.set_area_speed(area, AreaSpeed::new(speed))?)
        })
    }

    /// Sixteen hexadecimal digits. Two runs that agree on them after each step have not diverged.
    #[func]
    fn get_state_hash(&self) -> GString {
        GString::from(&format!("{:016x}", self.crowd.state_hash()))
    }

    /// All of the crowd but its baked meshes.
    #[func]
    fn save(&self) -> PackedByteArray {
        self.crowd.snapshot().to_bytes().as_slice().into()
    }

    /// Goes back to what `save` gave. The same surfaces must be there, and the ids of that time are valid again.
    #[func]
    fn restore(&mut self, bytes: PackedByteArray) -> bool {
        done("restore", || Ok(self.crowd.restore(&Snapshot::from_bytes(bytes.as_slice())?)?))
    }
}
