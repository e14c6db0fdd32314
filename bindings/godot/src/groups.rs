//! Groups, and orders for them and for agents.

use anyhow::{Context, Result};
use godot::prelude::*;
use throng::{GroupEventKind, GroupId, Order};

use crate::keys::Keys;
use crate::server::ThrongServer;
use crate::settings;
use crate::values::{agent, agents, done, name_of, point, points, told};

fn group(id: i64) -> GroupId {
    GroupId::from_bits(id as u64)
}

/// And whether it is to be queued.
fn order(given: &VarDictionary) -> Result<(Order, bool)> {
    Keys::read(given, |keys| {
        let (route, target) = (keys.or("points", PackedVector3Array::new())?, agent(keys.or("target", 0)?));
        let range = keys.or("range", 0.0)?;
        let kinds = [
            ("move", Order::move_along(points(&route))),
            ("patrol", Order::patrol(points(&route))),
            ("attack", Order::attack(target, range)),
            ("attack_in_sight", Order::attack_in_sight(target, range)),
            ("hold", Order::hold()),
            ("wait", Order::wait(keys.or("seconds", 0.0)?)),
        ];
        let order = keys.choice("kind", &kinds)?.context("an order needs a `kind`")?;
        let facing = keys.unless_zero::<Vector3>("facing")?.map(point);
        Ok((facing.into_iter().fold(order, Order::with_facing), keys.or("queued", false)?))
    })
}

#[godot_api(secondary)]
impl ThrongServer {
    /// Gives an agent an order. Its `kind` is `move` or `patrol` with `points`, `attack` or `attack_in_sight` with `target`
    /// and `range`, `hold`, or `wait` with `seconds`. It may have a `facing`, and be `queued`.
    #[func]
    fn give_order(&mut self, id: i64, order: VarDictionary) -> bool {
        done("give_order", || {
            let ((order, is_queued), mut agent) = (self::order(&order)?, self.crowd.agent_mut(agent(id))?);
            Ok(if is_queued { agent.queue_order(&order) } else { agent.give_order(&order) }?)
        })
    }

    /// Changes a group, or with an id of 0 makes one, and returns its id. The keys are `formation`, `offsets`, `spacing`,
    /// `files` and `keep_pace`.
    #[func]
    fn set_group(&mut self, id: i64, members: PackedInt64Array, settings: VarDictionary) -> i64 {
        told("set_group", || {
            let (settings, mut members) = (settings::group(&settings)?, agents(&members).collect::<Vec<_>>());
            if id == 0 {
                return Ok(self.crowd.add_group(members, &settings)?.to_bits() as i64);
            }
            settings.validate(members.len())?;
            members.iter().try_for_each(|&member| self.crowd.agent(member).map(drop))?;
            members.sort_unstable();
            let mut group = self.crowd.group_mut(group(id))?;
            let gone: Vec<_> =
                group.view().members().filter(|old| members.binary_search(old).is_err()).collect();
            gone.into_iter().try_for_each(|member| group.remove_member(member))?;
            if *group.view().settings() != settings {
                group.set_settings(&settings)?;
            }
            members.into_iter().try_for_each(|member| group.add_member(member))?;
            Ok(id)
        })
    }

    /// Breaks a group up.
    #[func]
    fn remove_group(&mut self, id: i64) -> bool {
        done("remove_group", || Ok(self.crowd.remove_group(group(id))?))
    }

    /// As `give_order`, for a group.
    #[func]
    fn give_group_order(&mut self, id: i64, order: VarDictionary) -> bool {
        done("give_group_order", || {
            let ((order, is_queued), mut group) = (self::order(&order)?, self.crowd.group_mut(group(id))?);
            Ok(if is_queued { group.queue_order(&order) } else { group.give_order(&order) }?)
        })
    }

    /// Drops a group's orders.
    #[func]
    fn stop_group(&mut self, id: i64) -> bool {
        done("stop_group", || Ok(self.crowd.group_mut(group(id)).map(|mut group| group.stop())?))
    }

    /// `idle`, `pending`, `moving`, `forming`, `arrived`, `partial`, `attacking`, `holding` or `waiting`.
    #[func]
    fn get_group_status(&self, id: i64) -> GString {
        told("get_group_status", || Ok(self.crowd.group(group(id))?.status().name().into()))
    }

    /// What happened to groups in the last step: the `group`, the `kind`, and for a waypoint its `index`.
    #[func]
    fn get_group_events(&self) -> Array<VarDictionary> {
        let mut events = Array::new();
        for event in self.crowd.group_events() {
            let mut entry = VarDictionary::new();
            entry.set("group", event.group.to_bits() as i64);
            entry.set("kind", &name_of(event.kind));
            if let GroupEventKind::WaypointPassed(index) | GroupEventKind::WaypointMissed(index) = event.kind
            {
                entry.set("index", index);
            }
            events.push(&entry);
        }
        events
    }
}
