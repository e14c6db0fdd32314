//! Traffic's columns.

use super::lane::Lane;
use super::steering::Steering;
use crate::base::archive::Archive;
use crate::base::columns::columns;
use crate::base::stored::are_in_range;

columns! {
    TrafficTable, TrafficRows, TrafficRow {
        steerings / steering: Steering = Steering::default(),
        lanes / lane: Lane = Lane::default(),
    }
    sparse {}
}

impl TrafficRow<'_> {
    /// It has been moved, so another gate may be next.
    pub fn look_again(&mut self) {
        self.lane.look_again();
    }

    pub fn forget_route(&mut self) {
        (*self.steering, *self.lane) = Default::default();
    }
}

impl TrafficTable {
    pub(super) fn archive(&mut self, archive: &mut Archive<'_>) {
        archive.column("traffic.bias", &mut self.steerings, |steering| &mut steering.bias);
        archive.column("traffic.heading", &mut self.steerings, |steering| &mut steering.heading);
        archive.column("lane.gate", &mut self.lanes, |lane| &mut lane.bits);
        archive.column("lane.along", &mut self.lanes, |lane| &mut lane.along);
        archive.column("lane.across", &mut self.lanes, |lane| &mut lane.across);
        archive.column("lane.until_look", &mut self.lanes, |lane| &mut lane.until_look);
        archive.column("lane.until_change", &mut self.lanes, |lane| &mut lane.until_change);
    }

    pub(super) fn is_sound(&self) -> bool {
        self.steerings.iter().all(|steering| are_in_range([steering.bias]))
    }
}
