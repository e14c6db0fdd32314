//! What `throng bench` measures.

pub mod builds;
pub mod quality;
pub mod speed;
pub mod targets;

use crate::output;
use crate::peers::{Peer, PeerCrowd};
use crate::setup::Setup;

/// The processor's name, where the system gives one.
pub fn processor() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let name = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    name.map_or(std::env::consts::ARCH, |(_, name)| name.trim()).to_owned()
}

/// Those of `peers` that can play the scene. Says why the others cannot.
fn able_peers(peers: &[Peer], setup: &Setup) -> Vec<Peer> {
    let is_able = |&peer: &Peer| {
        let objection = PeerCrowd::objection(peer, setup);
        objection
            .inspect(|why| {
                output::remark(&format!("{} is left out of {}: {why}", peer.name(), setup.scene.name))
            })
            .is_none()
    };
    peers.iter().copied().filter(is_able).collect()
}
