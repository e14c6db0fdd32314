// Groups, orders, queries and frames.
#include <math.h>

#include "check.h"

#define SOLDIERS 9

static const ThrongAgentId NOBODY = {0};

// Steps until the group has an event of this kind, and returns the waypoint of that.
static uint64_t await_event(ThrongCrowd crowd, ThrongGroupId group, uint32_t kind) {
  ThrongGroupEvent event;
  size_t count;
  event.size = sizeof event;
  for (int tick = 0; tick < 900; tick++) {
    OK(throng_crowd_step(crowd, 1.0f / 30.0f));
    OK(throng_crowd_get_group_event_count(crowd, &count));
    for (size_t index = 0; index < count; index++) {
      OK(throng_crowd_get_group_event(crowd, index, &event));
      if (event.kind == kind && event.group.bits == group.bits) return event.waypoint;
    }
  }
  CHECK(!"the event came");
  return 0;
}

static void play(ThrongCrowd crowd, int seconds) {
  for (int tick = 0; tick < seconds * 30; tick++) OK(throng_crowd_step(crowd, 1.0f / 30.0f));
}

static void march(ThrongCrowd crowd, const ThrongAgentId *soldiers) {
  const ThrongVec3 points[2] = {{0, 0, 15}, {20, 0, 15}};
  const ThrongOffset one_slot = {0, 0};
  ThrongGroupSettings settings;
  ThrongGroupState state;
  ThrongGroupId group;
  ThrongOrder order;
  size_t count;
  OK(throng_group_settings_init(&settings, sizeof settings));
  settings.formation = THRONG_FORMATION_OFFSETS;
  FAILS(INVALID_ARGUMENT, throng_group_add(crowd, soldiers, SOLDIERS, &settings, &one_slot, 1, &group));
  OK(throng_group_add(crowd, soldiers, SOLDIERS - 1, NULL, NULL, 0, &group));
  OK(throng_group_add_member(crowd, group, soldiers[SOLDIERS - 1]));
  settings.formation = THRONG_FORMATION_LINE;
  OK(throng_group_set_settings(crowd, group, &settings, NULL, 0));

  OK(throng_order_init(&order, sizeof order));
  order.facing = at(0, 0, -1);
  OK(throng_group_give_order(crowd, group, &order, points, 2));
  order.kind = THRONG_ORDER_HOLD;
  order.queued = 1;
  FAILS(INVALID_ARGUMENT, throng_group_give_order(crowd, group, &order, points, 2));
  OK(throng_group_give_order(crowd, group, &order, NULL, 0));
  OK(throng_group_get_waypoints(crowd, group, NULL, 0, &count));
  CHECK(count == 2 && await_event(crowd, group, THRONG_EVENT_WAYPOINT_PASSED) == 0);
  OK(throng_group_get_corners(crowd, group, NULL, 0, &count));
  CHECK(count == 2);
  await_event(crowd, group, THRONG_EVENT_ARRIVED);
  play(crowd, 2);
  state.size = sizeof state;
  OK(throng_group_get_state(crowd, group, &state));
  CHECK(state.status == THRONG_GROUP_STATUS_HOLDING && state.members == SOLDIERS && fabsf(state.position.x - 20) < 0.2f);
  for (int index = 0; index < SOLDIERS; index++) {
    ThrongAgentState soldier = state_of(crowd, soldiers[index]);
    CHECK(soldier.holding && soldier.group.bits == group.bits && fabsf(soldier.position.z - 15) < 0.25f);
  }

  OK(throng_group_remove_member(crowd, group, soldiers[0]));
  OK(throng_group_get_members(crowd, group, NULL, 0, &count));
  CHECK(count == SOLDIERS - 1);
  OK(throng_group_stop(crowd, group));
  CHECK(!state_of(crowd, soldiers[1]).holding);
  OK(throng_group_remove(crowd, group));
  FAILS(STALE_HANDLE, throng_group_give_order(crowd, group, NULL, points, 1));
  OK(throng_crowd_get_groups(crowd, NULL, 0, &count));
  CHECK(count == 0);
}

static void find_and_attack(ThrongCrowd crowd, const ThrongAgentId *soldiers) {
  ThrongAgentId enemy, found[SOLDIERS + 1];
  uint32_t lengths[SOLDIERS + 1], total = 0;
  ThrongAgentQuery query;
  ThrongOrder order;
  size_t count;
  OK(throng_agent_spawn(crowd, at(20, 0, 0), NULL, NULL, &enemy));
  OK(throng_agent_set_tags(crowd, enemy, 2));
  OK(throng_agent_set_user_data(crowd, enemy, 77));
  OK(throng_agent_query_init(&query, sizeof query));
  query.max_count = 1;
  query.tags = 2;
  OK(throng_crowd_find_agents(crowd, at(20, 0, 15), &query, found, 1, &count));
  CHECK(count == 1 && state_of(crowd, found[0]).user_data == 77);
  FAILS(BUFFER_TOO_SMALL, throng_crowd_find_agents_for_all(crowd, &query, lengths, SOLDIERS + 1, found, 2, &count));
  OK(throng_crowd_find_agents_for_all(crowd, &query, lengths, SOLDIERS + 1, found, SOLDIERS + 1, &count));
  for (int index = 0; index <= SOLDIERS; index++) total += lengths[index];
  CHECK(count == SOLDIERS && total == SOLDIERS && found[SOLDIERS - 1].bits == enemy.bits);
  OK(throng_crowd_get_agents_along(crowd, at(0, 1, 15), at(1, 0, 0), 50, found, SOLDIERS + 1, &count));
  CHECK(count == SOLDIERS);

  OK(throng_order_init(&order, sizeof order));
  order.kind = THRONG_ORDER_ATTACK_IN_SIGHT;
  order.target = enemy;
  order.range = 3;
  OK(throng_agent_give_order(crowd, soldiers[0], &order, NULL, 0));
  OK(throng_agent_set_facing(crowd, soldiers[0], THRONG_FACING_DIRECTION, at(1, 0, 0), NOBODY));
  FAILS(INVALID_ARGUMENT, throng_agent_set_facing(crowd, soldiers[0], 99, at(1, 0, 0), NOBODY));
  play(crowd, 6);
  CHECK(state_of(crowd, soldiers[0]).position.z < 3 && fabsf(state_of(crowd, soldiers[0]).heading - 1.5708f) < 0.01f);
  OK(throng_agent_get_waypoints(crowd, soldiers[0], NULL, 0, &count));
  CHECK(count == 0 && state_of(crowd, soldiers[0]).orders_left == 1);
}

static void draw(ThrongCrowd crowd, const ThrongAgentId *soldiers) {
  ThrongVec3 positions[SOLDIERS + 1];
  ThrongAgentId ids[SOLDIERS + 1];
  float transforms[(SOLDIERS + 1) * 12], before;
  size_t count;
  OK(throng_crowd_remove_many(crowd, soldiers + 1, 2));
  OK(throng_agent_set_velocity(crowd, soldiers[0], at(-3, 0, 0)));
  OK(throng_crowd_read_frame(crowd, 1, NULL, NULL, NULL, NULL, NULL, NULL, 0, &count));
  play(crowd, 1);
  before = state_of(crowd, soldiers[0]).position.x;
  OK(throng_crowd_step(crowd, 1.0f / 30.0f));
  FAILS(BUFFER_TOO_SMALL, throng_crowd_read_frame(crowd, 0.5f, ids, NULL, NULL, NULL, NULL, NULL, 3, &count));
  OK(throng_crowd_read_frame(crowd, 0.5f, ids, positions, NULL, NULL, NULL, transforms, SOLDIERS + 1, &count));
  CHECK(count == SOLDIERS + 1 && ids[0].bits == soldiers[0].bits && ids[1].bits == 0);
  CHECK(positions[0].x < before && positions[0].x > state_of(crowd, soldiers[0]).position.x && transforms[3] == positions[0].x);
}

int main(void) {
  ThrongVec3 places[SOLDIERS];
  ThrongAgentId soldiers[SOLDIERS];
  ThrongCrowd crowd;
  for (int index = 0; index < SOLDIERS; index++) places[index] = at(1.5f * (float)(index % 3), 0, 1.5f * (float)(index / 3));
  OK(throng_crowd_create_without_mesh(&crowd));
  OK(throng_crowd_spawn_many(crowd, places, SOLDIERS, NULL, NULL, soldiers));
  march(crowd, soldiers);
  find_and_attack(crowd, soldiers);
  draw(crowd, soldiers);
  OK(throng_crowd_destroy(crowd));
  return 0;
}
