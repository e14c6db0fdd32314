//! What steering tells the pass that applies safe velocities, which then need not read the row again.

use bitflags::bitflags;

use crate::yielding;

bitflags! {
    #[derive(Clone, Copy)]
    pub(super) struct Hints: u8 {
        /// It walks. This and the next are the neighbour flags that it heeds.
        const WALKS = yielding::NOT_WALKING_ON;
        /// It walks, and has got nowhere for long enough to give way.
        const STALLED = yielding::STALLED;
        /// It has coasted, or is about to.
        const SELDOM = 1 << 4;
        /// It keeps the velocity that it has.
        const COASTS = 1 << 5;
        const BACKS_OFF = 1 << 6;
        /// It takes its safe velocity as it comes.
        const PLAIN = 1 << 7;
    }
}
