//! The state with all routes in one list, so that a copy takes a few allocations and not one for each agent.

use throng_nav::Corner;

use crate::state::State;

#[derive(Default)]
pub(super) struct Packed {
    /// Its column of routes is empty.
    pub state: State,
    corners: Vec<Corner>,
    /// Where each row's corners end.
    ends: Vec<usize>,
}

impl Packed {
    pub fn of(state: &State) -> Self {
        let mut packed = Self::default();
        packed.pack(state);
        packed
    }

    pub fn pack(&mut self, source: &State) {
        copy_all_but_routes(&mut self.state, source);
        let routes = &source.agents.routes;
        self.corners.clear();
        self.corners.reserve(routes.iter().map(Vec::len).sum());
        self.ends.clear();
        self.ends.extend(routes.iter().map(|route| {
            self.corners.extend_from_slice(route);
            self.corners.len()
        }));
    }

    pub fn unpack_into(&self, state: &mut State) {
        copy_all_but_routes(state, &self.state);
        state.agents.routes.resize_with(self.ends.len(), Vec::new);
        let mut start = 0;
        for (route, &end) in state.agents.routes.iter_mut().zip(&self.ends) {
            self.corners[std::mem::replace(&mut start, end)..end].clone_into(route);
        }
    }
}

impl Clone for Packed {
    fn clone(&self) -> Self {
        let mut state = State::default();
        copy_all_but_routes(&mut state, &self.state);
        Self { state, corners: self.corners.clone(), ends: self.ends.clone() }
    }
}

fn copy_all_but_routes(state: &mut State, source: &State) {
    state.agents.copy_plain_from(&source.agents);
    state.rest.clone_from(&source.rest);
}
