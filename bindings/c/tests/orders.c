// Orders to one agent and edits under its feet, each in a crowd of its own.
#include <math.h>

#include "check.h"

enum { WATER = 3 };
static const float PI = 3.14159265f;
static ThrongMeshData islands;
static ThrongCrowd crowd;
static ThrongSurfaceId surface;
static ThrongAgentId agent;

static int is_near(ThrongVec3 point, float x, float z) {
  return fabsf(point.x - x) < 0.3f && fabsf(point.z - z) < 0.3f;
}

static ThrongAgentState now(void) { return state_of(crowd, agent); }

static void run(int steps) {
  while (steps--) OK(throng_crowd_step(crowd, 1.0f / 30));
}

static ThrongAgentId spawn(float x, float z) {
  ThrongAgentId spawned;
  OK(throng_agent_spawn(crowd, at(x, 0, z), NULL, NULL, &spawned));
  return spawned;
}

static ThrongAgentSettings settings_now(void) {
  ThrongAgentSettings settings = {.size = sizeof settings};
  OK(throng_agent_get_settings(crowd, agent, &settings));
  return settings;
}

// The large island has a pillar at (5, 0) and water beyond z = 6. The small one starts at x = 13.
static void bake_two_islands(void) {
  ThrongLevel level;
  OK(throng_level_create(&level));
  OK(throng_level_add_box(level, at(-10, -1, -10), at(10, 0, 10), THRONG_AREA_WALKABLE));
  OK(throng_level_add_box(level, at(4, 0, -1), at(6, 1.5f, 1), THRONG_AREA_NOT_WALKABLE));
  OK(throng_level_add_box(level, at(13, -1, -10), at(20, 0, 10), THRONG_AREA_WALKABLE));
  OK(throng_level_mark_area(level, at(-10, -1, 6), at(10, 1, 10), WATER));
  OK(throng_level_bake(level, NULL, &islands));
  OK(throng_level_destroy(level));
}

static void tell_when_an_agent_is_too_wide(void) {
  ThrongAgentSettings settings = settings_now();
  ThrongAgentId spawned;
  settings.radius = 0.4f;
  OK(throng_agent_spawn_fitting(crowd, at(-5, 0, -5), &settings, NULL, &spawned));
  CHECK(!state_of(crowd, spawned).wider_than_mesh);
  settings.radius = 1.2f;
  FAILS(INVALID_ARGUMENT, throng_agent_spawn_fitting(crowd, at(-5, 0, 0), &settings, NULL, &spawned));
  OK(throng_agent_spawn(crowd, at(-5, 0, 0), &settings, NULL, &spawned));
  CHECK(state_of(crowd, spawned).wider_than_mesh);
}

static void ride_a_platform(void) {
  ThrongCarver wall;
  ThrongCarverId carver;
  ThrongLink jump;
  ThrongLinkId link;
  ThrongQuat level = {0, 0, 0, 1};
  OK(throng_carver_init(&wall, sizeof wall));
  wall.center = at(-3, 0, 0);
  FAILS(INVALID_ARGUMENT, throng_carver_add_on_platform(crowd, &wall, surface, &carver));
  OK(throng_surface_set_platform(crowd, surface, 1));
  OK(throng_carver_add_on_platform(crowd, &wall, surface, &carver));
  OK(throng_carver_set(crowd, carver, &wall));
  OK(throng_link_init(&jump, sizeof jump));
  jump.from = at(9, 0, 0), jump.to = at(14, 0, 0), jump.max_length = 4;
  OK(throng_link_add_on_platforms(crowd, &jump, surface, surface, &link));
  run(1);
  OK(throng_agent_set_destination(crowd, agent, at(16, 0, 0)));
  OK(throng_surface_set_pose(crowd, surface, at(100, 0, 0), level));
  run(200);
  CHECK(fabsf(now().position.x - 109) < 0.6f);
  jump.max_length = 6;
  OK(throng_link_set(crowd, link, &jump));
  run(120);
  CHECK(now().status == THRONG_STATUS_ARRIVED && is_near(now().position, 116, 0));
  OK(throng_agent_set_destination(crowd, agent, at(97, 0, 0.6f)));
  run(300);
  CHECK(now().status == THRONG_STATUS_ARRIVED && is_near(now().position, 97, 1));
}

static void ask_before_building(void) {
  ThrongVec3 ends[] = {{-8, 0, 0}, {8, 0, 0}, {99, 0, 0}};
  ThrongCarver wall;
  uint32_t would_cut_off;
  OK(throng_carver_init(&wall, sizeof wall));
  OK(throng_carver_would_cut_off(crowd, &wall, ends, 2, NULL, &would_cut_off));
  CHECK(!would_cut_off);
  wall.dimensions.z = 22;
  OK(throng_carver_would_cut_off(crowd, &wall, ends, 2, NULL, &would_cut_off));
  CHECK(would_cut_off);
  FAILS(OFF_MESH, throng_carver_would_cut_off(crowd, &wall, ends, 3, NULL, &would_cut_off));
}

static void accept_only_complete_routes(void) {
  ThrongStrictRoute straight;
  OK(throng_strict_route_init(&straight, sizeof straight));
  straight.max_corners = 1;
  FAILS(UNREACHABLE, throng_agent_set_destination_strict(crowd, agent, at(16, 0, 0), NULL));
  FAILS(UNREACHABLE, throng_agent_set_destination_strict(crowd, agent, at(8, 0, 0), &straight));
  FAILS(OFF_MESH, throng_agent_set_destination_strict(crowd, agent, at(99, 0, 0), NULL));
  FAILS(INVALID_ARGUMENT, throng_agent_set_destination_strict(crowd, agent, at(NAN, 0, 0), NULL));
  CHECK(!now().has_destination);
  OK(throng_agent_set_destination_strict(crowd, agent, at(-5, 0, 0), &straight));
  OK(throng_agent_set_destination_strict(crowd, agent, at(8, 0, 0), NULL));
  CHECK(now().path_status == THRONG_PATH_COMPLETE && now().remaining_distance > 8.2f && !now().at_destination);
  run(180);
  CHECK(now().status == THRONG_STATUS_ARRIVED && is_near(now().position, 8, 0) && now().at_destination);
}

static void force_a_velocity_and_start_from_rest(void) {
  ThrongStrictRoute options;
  OK(throng_strict_route_init(&options, sizeof options));
  FAILS(INVALID_ARGUMENT, throng_agent_force_velocity(crowd, agent, at(NAN, 0, 0)));
  OK(throng_agent_force_velocity(crowd, agent, at(0, 0, -9)));
  OK(throng_agent_set_destination_strict(crowd, agent, at(-5, 0, 0), &options));
  CHECK(is_near(now().velocity, 0, -3.5f));
  options.from_rest = 1;
  OK(throng_agent_set_destination_strict(crowd, agent, at(-5, 0, 0), &options));
  CHECK(now().velocity.z == 0);
  options.size = 0;
  FAILS(STRUCT_SIZE, throng_agent_set_destination_strict(crowd, agent, at(-5, 0, 0), &options));
}

static void follow_another_agent(void) {
  ThrongAgentId leader = spawn(-4, 0);
  FAILS(WRONG_STATE, throng_agent_follow(crowd, agent, agent));
  FAILS(STALE_HANDLE, throng_agent_follow(crowd, agent, (ThrongAgentId){0}));
  OK(throng_agent_follow(crowd, agent, leader));
  OK(throng_agent_set_destination(crowd, leader, at(-7, 0, -7)));
  run(240);
  CHECK(now().status == THRONG_STATUS_ARRIVED && hypotf(now().position.x + 7, now().position.z + 7) < 2);
  OK(throng_agent_remove(crowd, leader));
  FAILS(STALE_HANDLE, throng_agent_follow(crowd, agent, leader));
}

static void select_agents(void) {
  ThrongAgentId other = spawn(-4, 0), found[2];
  size_t count;
  float distance;
  OK(throng_crowd_get_agents_near(crowd, at(-5, 0, 0), 2, found, 2, &count));
  CHECK(count == 1 && found[0].bits == other.bits);
  FAILS(BUFFER_TOO_SMALL, throng_crowd_get_agents_near(crowd, at(-5, 0, 0), 6, found, 1, &count));
  CHECK(count == 2);
  FAILS(INVALID_ARGUMENT, throng_crowd_get_agents_near(crowd, at(0, 0, 0), -1, found, 2, &count));
  OK(throng_crowd_get_agents_in(crowd, at(-1, -INFINITY, -1), at(1, INFINITY, 1), found, 2, &count));
  CHECK(count == 1 && found[0].bits == agent.bits);
  FAILS(INVALID_ARGUMENT, throng_crowd_get_agents_in(crowd, at(1, 1, 1), at(-1, -1, -1), found, 2, &count));
  OK(throng_crowd_pick(crowd, at(-9, 1, 0), at(2, 0, 0), INFINITY, found, &distance));
  CHECK(found[0].bits == other.bits && fabsf(distance - 4.5f) < 1e-3f);
  OK(throng_crowd_pick(crowd, at(-9, 1, 0), at(2, 0, 0), 4, found, &distance));
  CHECK(found[0].bits == 0 && distance == -1);
  FAILS(INVALID_ARGUMENT, throng_crowd_pick(crowd, at(NAN, 1, 0), at(2, 0, 0), 4, found, &distance));
  FAILS(NULL_POINTER, throng_crowd_pick(crowd, at(-9, 1, 0), at(2, 0, 0), 4, found, NULL));
}

static void send_a_group_beyond_the_mesh(void) {
  ThrongAgentId group[] = {agent, spawn(-4, 0), spawn(-4, 4)};
  size_t sent;
  OK(throng_agent_halt(crowd, agent));
  OK(throng_agent_remove(crowd, group[2]));
  FAILS(INVALID_ARGUMENT, throng_crowd_send_group(crowd, group, 3, at(NAN, 0, 0), &sent));
  FAILS(NULL_POINTER, throng_crowd_send_group(crowd, group, 3, at(0, 0, -30), NULL));
  CHECK(!now().has_destination);
  OK(throng_crowd_send_group(crowd, group, 3, at(0, 0, -30), &sent));
  CHECK(sent == 2 && is_near(now().destination, 0, -9.4f));
  run(180);
  CHECK(now().status == THRONG_STATUS_ARRIVED && now().position.z < -8);
}

// Takes steps, and counts the agent's events of one kind about `target`.
static int events_in(int steps, uint32_t kind, ThrongAgentId target) {
  ThrongEvent event = {.size = sizeof event};
  int found = 0;
  while (steps--) {
    size_t count;
    run(1);
    OK(throng_crowd_get_event_count(crowd, &count));
    while (count--) {
      OK(throng_crowd_get_event(crowd, count, &event));
      found += event.kind == kind && event.agent.bits == agent.bits && event.target.bits == target.bits;
    }
  }
  return found;
}

static void attack_from_a_range(void) {
  ThrongAgentId enemy = spawn(-8, 0);
  uint32_t in_range;
  FAILS(INVALID_ARGUMENT, throng_agent_follow_within(crowd, agent, enemy, -1));
  OK(throng_agent_follow_within(crowd, agent, enemy, 4));
  OK(throng_agent_get_target_in_range(crowd, agent, &in_range));
  CHECK(!in_range && events_in(90, THRONG_EVENT_TARGET_IN_RANGE, enemy) == 1);
  OK(throng_agent_get_target_in_range(crowd, agent, &in_range));
  CHECK(in_range && now().position.x < -4 && now().position.x > -5);
  OK(throng_agent_warp(crowd, enemy, at(8, 0, -8)));
  CHECK(events_in(2, THRONG_EVENT_TARGET_OUT_OF_RANGE, enemy) == 1);
  OK(throng_agent_remove(crowd, enemy));
  CHECK(events_in(2, THRONG_EVENT_TARGET_LOST, enemy) == 1);
  FAILS(STALE_HANDLE, throng_agent_get_target_in_range(crowd, enemy, &in_range));
}

static void brake_when_the_path_is_reset(void) {
  OK(throng_agent_set_destination(crowd, agent, at(-9, 0, 0)));
  run(30);
  OK(throng_agent_reset_path(crowd, agent));
  CHECK(!now().has_destination && now().remaining_distance == -1 && now().velocity.x < -3);
  run(60);
  CHECK(now().status == THRONG_STATUS_IDLE && now().velocity.x == 0 && now().position.x > -5);
}

static void override_the_route_with_a_velocity(void) {
  OK(throng_agent_set_destination(crowd, agent, at(-5, 0, 0)));
  OK(throng_agent_set_velocity(crowd, agent, at(0, 0, -2)));
  FAILS(INVALID_ARGUMENT, throng_agent_set_velocity(crowd, agent, at(INFINITY, 0, 0)));
  run(30);
  CHECK(is_near(now().velocity, 0, -2) && is_near(now().desired_velocity, 0, -2));
  OK(throng_agent_clear_velocity(crowd, agent));
  run(150);
  CHECK(now().status == THRONG_STATUS_ARRIVED && is_near(now().position, -5, 0));
}

static void slide_and_place(void) {
  OK(throng_agent_set_destination(crowd, agent, at(-5, 0, 0)));
  OK(throng_agent_move_by(crowd, agent, at(1, 0, -2)));
  CHECK(is_near(now().position, 1, -2));
  OK(throng_agent_move_by(crowd, agent, at(0, 0, -20)));
  CHECK(fabsf(now().position.x - 1) < 0.3f && now().position.z > -10 && now().position.z < -9);
  OK(throng_agent_set_position(crowd, agent, at(8, 0, 0)));
  FAILS(INVALID_ARGUMENT, throng_agent_move_by(crowd, agent, at(NAN, 0, 0)));
  FAILS(INVALID_ARGUMENT, throng_agent_set_position(crowd, agent, at(NAN, 0, 0)));
  FAILS(OFF_MESH, throng_agent_set_position(crowd, agent, at(99, 0, 0)));
  CHECK(is_near(now().position, 8, 0));
  run(240);
  CHECK(now().status == THRONG_STATUS_ARRIVED && is_near(now().position, -5, 0));
}

static void move_the_body_from_the_host(void) {
  ThrongAgentSettings settings = settings_now();
  settings.body = THRONG_BODY_HOST;
  OK(throng_agent_set_settings(crowd, agent, &settings));
  OK(throng_agent_set_destination(crowd, agent, at(-5, 0, 0)));
  run(30);
  CHECK(now().position.x == 0 && now().velocity.x < -1);
  for (int step = 0; step < 150; step++) {
    ThrongVec3 from = now().position, velocity = now().velocity;
    ThrongVec3 to = at(from.x + velocity.x / 30, from.y, from.z + velocity.z / 30);
    OK(throng_agent_set_position(crowd, agent, to));
    run(1);
  }
  CHECK(now().status == THRONG_STATUS_ARRIVED && is_near(now().position, -5, 0));
  OK(throng_agent_set_position(crowd, agent, at(99, 0, 0)));
  CHECK(now().position.x == 99 && !now().on_mesh);
}

static void turn(void) {
  OK(throng_agent_set_heading(crowd, agent, 1));
  FAILS(INVALID_ARGUMENT, throng_agent_set_heading(crowd, agent, NAN));
  run(5);
  CHECK(now().heading == 1);
  OK(throng_agent_set_heading(crowd, agent, 1.5f * PI));
  CHECK(fabsf(now().heading + PI / 2) < 1e-4f);
}

static void disable_and_enable(void) {
  OK(throng_agent_set_destination(crowd, agent, at(-9, 0, 0)));
  run(10);
  OK(throng_agent_set_enabled(crowd, agent, 0));
  CHECK(!now().enabled && !now().has_destination && now().velocity.x == 0);
  FAILS(WRONG_STATE, throng_agent_set_destination(crowd, agent, at(-9, 0, 0)));
  FAILS(WRONG_STATE, throng_agent_set_velocity(crowd, agent, at(1, 0, 0)));
  OK(throng_agent_set_enabled(crowd, agent, 1));
  CHECK(now().enabled && now().status == THRONG_STATUS_IDLE);
  OK(throng_agent_set_destination(crowd, agent, at(-9, 0, 0)));
  run(150);
  CHECK(is_near(now().position, -9, 0));
}

static void keep_out_of_the_water(void) {
  ThrongFilter dry;
  OK(throng_filter_init(&dry, sizeof dry));
  dry.area_mask &= ~(1u << WATER);
  OK(throng_agent_set_filter(crowd, agent, &dry));
  ThrongAgentSettings settings = settings_now();
  OK(throng_agent_set_settings(crowd, agent, &settings));
  dry.agent_type = 7;
  FAILS(OFF_MESH, throng_agent_set_filter(crowd, agent, &dry));
  dry.area_costs[WATER] = 0.5f;
  FAILS(INVALID_ARGUMENT, throng_agent_set_filter(crowd, agent, &dry));
  OK(throng_filter_init(&dry, sizeof dry));
  dry.snap_horizontal = 2;
  FAILS(INVALID_ARGUMENT, throng_agent_set_filter(crowd, agent, &dry));
  dry.size = 0;
  FAILS(STRUCT_SIZE, throng_agent_set_filter(crowd, agent, &dry));
  OK(throng_agent_set_velocity(crowd, agent, at(0, 0, 3)));
  run(120);
  CHECK(is_near(now().position, 0, 6));
  OK(throng_agent_set_filter(crowd, agent, NULL));
  run(60);
  CHECK(now().position.z > 8);
}

static void abort_and_complete_a_link(void) {
  ThrongLink link;
  ThrongLinkId bridge;
  OK(throng_link_init(&link, sizeof link));
  link.from = at(9, 0, -5);
  link.to = at(14, 0, -5);
  OK(throng_link_add(crowd, &link, &bridge));
  ThrongAgentSettings settings = settings_now();
  settings.auto_traverse_links = 0;
  OK(throng_agent_set_settings(crowd, agent, &settings));
  FAILS(WRONG_STATE, throng_agent_abort_link(crowd, agent));

  OK(throng_agent_set_destination(crowd, agent, at(17, 0, -5)));
  run(180);
  CHECK(now().status == THRONG_STATUS_ON_LINK && now().link.bits == bridge.bits);
  FAILS(WRONG_STATE, throng_agent_move_by(crowd, agent, at(1, 0, 0)));
  OK(throng_agent_set_position(crowd, agent, at(11.5f, 1, -5)));
  CHECK(now().position.x == 11.5f && now().position.y == 1);
  OK(throng_agent_abort_link(crowd, agent));
  CHECK(now().link.bits == 0 && now().on_mesh && !now().has_destination && is_near(now().position, 9, -5));

  OK(throng_agent_set_destination(crowd, agent, at(17, 0, -5)));
  run(30);
  OK(throng_agent_complete_link(crowd, agent));
  CHECK(is_near(now().position, 14, -5));
  run(90);
  CHECK(now().status == THRONG_STATUS_ARRIVED && is_near(now().position, 17, -5));
}

// How far the agent leaves the straight line from the origin to (-9, 0).
static float widest_swerve(void) {
  float widest = 0;
  OK(throng_agent_warp(crowd, agent, at(0, 0, 0)));
  OK(throng_agent_set_destination(crowd, agent, at(-9, 0, 0)));
  for (int step = 0; step < 240; step++) {
    run(1);
    widest = fmaxf(widest, fabsf(now().position.z));
  }
  CHECK(now().status == THRONG_STATUS_ARRIVED);
  return widest;
}

static void move_an_obstacle_into_the_way(void) {
  ThrongObstacle disc;
  ThrongObstacleId id;
  OK(throng_obstacle_init(&disc, sizeof disc));
  CHECK(disc.avoidance_layers == settings_now().avoidance_layers);
  disc.center = at(-5, 0, -8);
  OK(throng_obstacle_add(crowd, &disc, &id));
  CHECK(widest_swerve() < 0.1f);
  disc.center.z = 0.2f;
  disc.radius = 1;
  OK(throng_obstacle_set(crowd, id, &disc));
  FAILS(NULL_POINTER, throng_obstacle_set(crowd, id, NULL));
  disc.radius = -1;
  FAILS(INVALID_ARGUMENT, throng_obstacle_set(crowd, id, &disc));
  CHECK(widest_swerve() > 1.2f);
  disc.radius = 1;
  OK(throng_obstacle_remove(crowd, id));
  FAILS(STALE_HANDLE, throng_obstacle_set(crowd, id, &disc));
}

static void move_and_turn_the_surface(void) {
  ThrongQuat quarter_turn = {0, sinf(PI / 4), 0, cosf(PI / 4)}, zero = {0, 0, 0, 0};
  ThrongHit hit = {.size = sizeof hit};
  OK(throng_surface_set_pose(crowd, surface, at(100, 5, 0), quarter_turn));
  FAILS(INVALID_ARGUMENT, throng_surface_set_pose(crowd, surface, at(0, 0, 0), zero));
  FAILS(INVALID_ARGUMENT, throng_surface_set_pose(crowd, surface, at(NAN, 0, 0), quarter_turn));
  FAILS(OFF_MESH, throng_query_sample(crowd, at(0, 0, 0), 1, NULL, &hit));
  // The turn takes +Z, where the water is, to +X.
  OK(throng_query_sample(crowd, at(108, 5, 0), 1, NULL, &hit));
  CHECK(hit.area == WATER && hit.distance < 0.3f);
  OK(throng_surface_set_enabled(crowd, surface, 0));
  FAILS(OFF_MESH, throng_query_sample(crowd, at(108, 5, 0), 1, NULL, &hit));
  OK(throng_surface_remove(crowd, surface));
  FAILS(STALE_HANDLE, throng_surface_set_pose(crowd, surface, at(0, 0, 0), quarter_turn));
}

static void refuse_a_removed_agent(void) {
  ThrongAgentId heir;
  ThrongVec3 point = at(1, 0, 0);
  OK(throng_agent_remove(crowd, agent));
  heir = spawn(0, 0);
  FAILS(STALE_HANDLE, throng_agent_abort_link(crowd, agent));
  FAILS(STALE_HANDLE, throng_agent_clear_velocity(crowd, agent));
  FAILS(STALE_HANDLE, throng_agent_follow(crowd, agent, heir));
  FAILS(STALE_HANDLE, throng_agent_move_by(crowd, agent, point));
  FAILS(STALE_HANDLE, throng_agent_reset_path(crowd, agent));
  FAILS(STALE_HANDLE, throng_agent_set_destination_strict(crowd, agent, point, NULL));
  FAILS(STALE_HANDLE, throng_agent_set_enabled(crowd, agent, 0));
  FAILS(STALE_HANDLE, throng_agent_set_filter(crowd, agent, NULL));
  FAILS(STALE_HANDLE, throng_agent_set_heading(crowd, agent, 1));
  FAILS(STALE_HANDLE, throng_agent_set_position(crowd, agent, point));
  FAILS(STALE_HANDLE, throng_agent_set_velocity(crowd, agent, point));
}

static void walk_without_a_mesh(void) {
  FAILS(NULL_POINTER, throng_crowd_create_without_mesh(NULL));
  OK(throng_crowd_create_without_mesh(&crowd));
  OK(throng_surface_add(crowd, islands, 1, &surface));
  agent = spawn(500, 500);
  OK(throng_agent_set_destination(crowd, agent, at(503, 0, 504)));
  run(120);
  CHECK(now().status == THRONG_STATUS_ARRIVED && is_near(now().position, 503, 504));
  OK(throng_crowd_destroy(crowd));
}

static void on_the_islands(void (*test)(void)) {
  OK(throng_crowd_create(&crowd));
  OK(throng_surface_add(crowd, islands, 1, &surface));
  agent = spawn(0, 0);
  test();
  OK(throng_crowd_destroy(crowd));
}

static void keep_to_a_side(uint32_t keep_left) {
  ThrongCrowd crowd;
  ThrongCrowdSettings settings;
  ThrongAgentId eastward, westward;
  OK(throng_crowd_create_without_mesh(&crowd));
  OK(throng_crowd_settings_init(&settings, sizeof settings));
  settings.keep_left = keep_left;
  OK(throng_crowd_configure(crowd, &settings));
  OK(throng_agent_spawn(crowd, at(-5, 0, 0), NULL, NULL, &eastward));
  OK(throng_agent_spawn(crowd, at(5, 0, 0), NULL, NULL, &westward));
  OK(throng_agent_set_destination(crowd, eastward, at(5, 0, 0)));
  OK(throng_agent_set_destination(crowd, westward, at(-5, 0, 0)));
  for (int step = 0; step < 50; step++) OK(throng_crowd_step(crowd, 1.0f / 30));
  float to_the_right = state_of(crowd, eastward).position.z;
  CHECK(keep_left ? to_the_right < -0.3f : to_the_right > 0.3f);
  OK(throng_crowd_destroy(crowd));
}

static void measure_traffic(void) {
  ThrongCrowd crowd;
  ThrongAgentId agent;
  ThrongTraffic traffic;
  OK(throng_crowd_create_without_mesh(&crowd));
  OK(throng_agent_spawn(crowd, at(0, 0, 0), NULL, NULL, &agent));
  OK(throng_agent_set_destination(crowd, agent, at(50, 0, 0)));
  for (int step = 0; step < 30; step++) OK(throng_crowd_step(crowd, 1.0f / 30));
  ThrongVec3 point = state_of(crowd, agent).position;
  traffic.size = sizeof traffic;
  OK(throng_crowd_get_traffic_at(crowd, point, 1, &traffic));
  CHECK(traffic.density > 0.318f && traffic.density < 0.319f && traffic.speed > 3.49f && traffic.speed < 3.51f);
  CHECK(traffic.flow.x > 1.11f && traffic.flow.x < 1.12f && traffic.flow.z == 0);
  FAILS(INVALID_ARGUMENT, throng_crowd_get_traffic_at(crowd, point, 0, &traffic));
  CHECK(strstr(throng_last_error(), "radius") != NULL);
  FAILS(NULL_POINTER, throng_crowd_get_traffic_at(crowd, point, 1, NULL));
  OK(throng_crowd_destroy(crowd));
}

static void drive_as_a_vehicle(void) {
  FAILS(INVALID_ARGUMENT, throng_agent_set_vehicle(crowd, agent, 1, -1));
  OK(throng_agent_set_vehicle(crowd, agent, 1, 2));
  ThrongAgentSettings settings = settings_now();
  OK(throng_agent_set_settings(crowd, agent, &settings));
  uint32_t vehicle;
  float turning_radius;
  OK(throng_agent_get_vehicle(crowd, agent, &vehicle, &turning_radius));
  CHECK(vehicle == 1 && turning_radius == 2);
}

static void lower_the_detail(void) {
  uint32_t detail;
  OK(throng_agent_set_detail(crowd, agent, THRONG_DETAIL_QUARTER));
  FAILS(INVALID_ARGUMENT, throng_agent_set_detail(crowd, agent, 4));
  OK(throng_agent_get_detail(crowd, agent, &detail));
  CHECK(detail == THRONG_DETAIL_QUARTER);
}

int main(void) {
  measure_traffic();
  keep_to_a_side(0);
  keep_to_a_side(1);
  bake_two_islands();
  on_the_islands(accept_only_complete_routes);
  on_the_islands(force_a_velocity_and_start_from_rest);
  on_the_islands(follow_another_agent);
  on_the_islands(select_agents);
  on_the_islands(ride_a_platform);
  on_the_islands(ask_before_building);
  on_the_islands(tell_when_an_agent_is_too_wide);
  on_the_islands(send_a_group_beyond_the_mesh);
  on_the_islands(attack_from_a_range);
  on_the_islands(brake_when_the_path_is_reset);
  on_the_islands(override_the_route_with_a_velocity);
  on_the_islands(slide_and_place);
  on_the_islands(move_the_body_from_the_host);
  on_the_islands(turn);
  on_the_islands(drive_as_a_vehicle);
  on_the_islands(lower_the_detail);
  on_the_islands(disable_and_enable);
  on_the_islands(keep_out_of_the_water);
  on_the_islands(abort_and_complete_a_link);
  on_the_islands(move_an_obstacle_into_the_way);
  on_the_islands(move_and_turn_the_surface);
  on_the_islands(refuse_a_removed_agent);
  walk_without_a_mesh();
  OK(throng_mesh_data_destroy(islands));
  return 0;
}
