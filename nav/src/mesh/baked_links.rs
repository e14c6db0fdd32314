//! The links that a bake made, which come, move and go with their surface.

use std::collections::BTreeMap;

use super::{NavMesh, NavMeshLink, NavMeshSurface};
use crate::{LinkId, SurfaceId};

impl NavMesh {
    /// Gives a surface the links of what it is about to become, or none. Those that it has already keep their
    /// handles, and whatever was set on them.
    pub(super) fn place_baked_links(&mut self, id: SurfaceId, new: Option<&NavMeshSurface>) {
        // A mesh without landmarks is only measured on, and needs no links.
        let Some(old) = self.surfaces.get(id.0).filter(|_| self.has_landmarks) else { return };
        let makes_links = |surface: &NavMeshSurface| surface.data.settings().makes_links();
        // A surface without tiles is being restored, perhaps with the links of another bake.
        if !(old.entries.is_empty() || makes_links(&old.public) || new.is_some_and(makes_links)) {
            return;
        }
        let was = old.public.clone();
        // A platform's links are in its own space, so a move changes none of them.
        let keeps_tiles = |new: &NavMeshSurface| std::ptr::eq(was.data.tiles(), new.data.tiles());
        if !old.entries.is_empty()
            && was.is_platform
            && new.is_some_and(|new| new.is_platform && keeps_tiles(new))
        {
            return;
        }
        let key = |link: &NavMeshLink| {
            let ends = [link.from, link.to].map(|end| end.to_array().map(f32::to_bits));
            (ends, link.width.to_bits(), link.area, link.agent_type)
        };
        let own = self.links_baked_with(id);
        let mut stale: BTreeMap<_, Vec<LinkId>> = BTreeMap::new();
        own.for_each(|(id, link)| stale.entry(key(link)).or_default().push(id));
        if let Some(new) = new {
            for local in new.data.local_links() {
                let known = stale.get_mut(&key(&placed(&local, &local, id, &was))).and_then(Vec::pop);
                let link =
                    placed(&local, known.and_then(|known| self.link(known)).unwrap_or(&local), id, new);
                // Only a link beyond the limit on coordinates is refused, and no query could start on it.
                match known {
                    _ if link.validate().is_err() => {}
                    Some(known) => self.replace_link(known, link),
                    None => _ = self.insert_link(link),
                }
            }
        }
        for link in stale.into_values().flatten() {
            self.remove_link(link).ok();
        }
    }
}

/// A link with the ends of `local` as they lie on a surface, and all else from `settings`.
fn placed(local: &NavMeshLink, settings: &NavMeshLink, id: SurfaceId, on: &NavMeshSurface) -> NavMeshLink {
    let (frame, platform) = (on.pose.frame(), on.is_platform.then_some(id));
    let [from, to] = [local.from, local.to].map(|end| if on.is_platform { end } else { frame.world(end) });
    NavMeshLink {
        from,
        to,
        from_platform: platform,
        to_platform: platform,
        surface: Some(id),
        ..settings.clone()
    }
}

impl NavMeshLink {
    /// The surface whose bake made the link, if one did.
    pub fn baked_with(&self) -> Option<SurfaceId> {
        self.surface
    }
}
