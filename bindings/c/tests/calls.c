// Queries, orders and edits one by one, and what each refuses.
#include <math.h>

#include "check.h"

enum { WATER = 3 };
static ThrongCrowd crowd;
static ThrongSurfaceId surface;

static int near(float value, float expected) { return value > expected - 0.4f && value < expected + 0.4f; }

static void run(int steps) {
  while (steps--) OK(throng_crowd_step(crowd, 1.0f / 30));
}

static void bake_a_floor(void) {
  ThrongVec3 vertices[] = {{-10, 0, -10}, {-10, 0, 10}, {10, 0, 10}, {10, 0, -10}};
  uint32_t indices[] = {0, 1, 2, 0, 2, 3};
  ThrongLevel level;
  ThrongMeshData data, loaded;
  ThrongBakeSettings settings;
  OK(throng_level_create(&level));
  FAILS(BAKE_FAILED, throng_level_bake(level, NULL, &data));
  FAILS(NULL_POINTER, throng_level_add_triangles(level, NULL, 4, indices, 6, 0));
  FAILS(INVALID_ARGUMENT, throng_level_add_triangles(level, vertices, 4, indices, 5, 0));
  FAILS(INVALID_ARGUMENT, throng_level_add_triangles(level, vertices, 4, indices, 6, 256));
  OK(throng_level_add_triangles(level, vertices, 4, indices, 6, THRONG_AREA_WALKABLE));
  OK(throng_level_mark_area(level, at(-10, -1, 7), at(10, 1, 10), WATER));
  OK(throng_bake_settings_init(&settings, sizeof settings));
  settings.radius = 1;
  OK(throng_level_bake(level, &settings, &data));
  FAILS(STALE_HANDLE, throng_crowd_step((ThrongCrowd){level.bits}, 0.1f));
  OK(throng_level_destroy(level));
  FAILS(STALE_HANDLE, throng_level_destroy(level));

  static uint8_t bytes[1 << 20];
  size_t count;
  OK(throng_mesh_data_to_bytes(data, bytes, sizeof bytes, &count));
  FAILS(BAD_DATA, throng_mesh_data_from_bytes(bytes, count / 2, &loaded));
  OK(throng_mesh_data_from_bytes(bytes, count, &loaded));
  OK(throng_crowd_create(&crowd));
  OK(throng_surface_add(crowd, loaded, 1, &surface));
  OK(throng_mesh_data_destroy(data));
  OK(throng_mesh_data_destroy(loaded));
}

static void query(void) {
  ThrongHit hit = {.size = sizeof hit};
  ThrongFilter dry;
  OK(throng_filter_init(&dry, sizeof dry));
  dry.area_mask &= ~(1u << WATER);
  OK(throng_query_sample(crowd, at(0, 1, 8), 2, NULL, &hit));
  CHECK(hit.area == WATER && near(hit.distance, 1));
  FAILS(OFF_MESH, throng_query_sample(crowd, at(0, 9, 0), 2, NULL, &hit));
  FAILS(INVALID_ARGUMENT, throng_query_sample(crowd, at(NAN, 0, 0), 2, NULL, &hit));
  OK(throng_query_raycast(crowd, at(0, 0, 0), at(0, 0, 20), &dry, &hit));
  CHECK(hit.blocked && near(hit.position.z, 7));
  FAILS(OFF_MESH, throng_query_raycast(crowd, at(0, -10, 0), at(1, 0, 0), NULL, &hit));
  CHECK(strstr(throng_last_error(), "the nearest ground is at") != NULL);
  OK(throng_query_pick(crowd, at(0, 6, 0), at(0, -3, 4), INFINITY, NULL, &hit));
  CHECK(hit.area == WATER && near(hit.position.z, 7.8f) && near(hit.distance, 9.8f));
  FAILS(OFF_MESH, throng_query_pick(crowd, at(0, 6, 0), at(0, -3, 4), INFINITY, &dry, &hit));
  FAILS(OFF_MESH, throng_query_pick(crowd, at(0, 6, 0), at(0, -3, 4), 9, NULL, &hit));
  FAILS(INVALID_ARGUMENT, throng_query_pick(crowd, at(0, 6, 0), at(0, 0, 0), 9, NULL, &hit));
  FAILS(INVALID_ARGUMENT, throng_query_pick(crowd, at(0, 6, 0), at(0, -1, 0), NAN, NULL, &hit));
  OK(throng_query_nearest_edge(crowd, at(7, 0, 0), NULL, &hit));
  CHECK(near(hit.position.x, 8.7f));
  ThrongVec3 point;
  dry.area_mask = 1u << WATER;
  OK(throng_query_random_point(crowd, 1, &dry, &point));
  CHECK(point.z > 6.5f);
  size_t count;
  OK(throng_query_triangles(crowd, NULL, 0, &count));
  CHECK(count >= 12 && count % 3 == 0);
  FAILS(INVALID_ARGUMENT, throng_crowd_set_area_cost(crowd, WATER, 0.5f));
}

static uint32_t path_across(void) {
  ThrongVec3 corners[16];
  size_t count;
  uint32_t status;
  OK(throng_query_path(crowd, at(-5, 0, 0), at(5, 0, 0), NULL, corners, 16, &count, &status));
  CHECK(count >= 2 && near(corners[0].x, -5));
  return status;
}

static void shut_and_bridge(void) {
  ThrongCarver carver;
  ThrongCarverId door;
  OK(throng_carver_init(&carver, sizeof carver));
  OK(throng_carver_add(crowd, &carver, &door));
  carver.dimensions = at(1, 2, 30);
  OK(throng_carver_set(crowd, door, &carver));
  OK(throng_crowd_flush_carving(crowd));
  CHECK(path_across() == THRONG_PATH_PARTIAL);

  for (uint32_t shut = 0; shut < 2; shut++) {
    uint32_t enabled;
    OK(throng_carver_set_enabled(crowd, door, shut));
    OK(throng_carver_get_enabled(crowd, door, &enabled));
    OK(throng_crowd_flush_carving(crowd));
    CHECK(enabled == shut && path_across() == (shut ? THRONG_PATH_PARTIAL : THRONG_PATH_COMPLETE));
  }

  ThrongLink link;
  ThrongLinkId bridge;
  OK(throng_link_init(&link, sizeof link));
  link.from = at(-3, 0, 0);
  link.to = at(3, 0, 0);
  OK(throng_link_add(crowd, &link, &bridge));
  CHECK(path_across() == THRONG_PATH_COMPLETE);
  link.enabled = 0;
  OK(throng_link_set(crowd, bridge, &link));
  CHECK(path_across() == THRONG_PATH_PARTIAL);
  OK(throng_link_remove(crowd, bridge));
  FAILS(STALE_HANDLE, throng_link_set(crowd, bridge, &link));

  OK(throng_carver_remove(crowd, door));
  FAILS(STALE_HANDLE, throng_carver_remove(crowd, door));
  FAILS(STALE_HANDLE, throng_carver_set_enabled(crowd, door, 1));
  FAILS(STALE_HANDLE, throng_carver_get_enabled(crowd, door, &carver.enabled));
  OK(throng_crowd_flush_carving(crowd));
  CHECK(path_across() == THRONG_PATH_COMPLETE);
}

static void give_orders(ThrongAgentId agent) {
  ThrongVec3 goal = at(5, 0, 0), corner, east = at(2, 0, 0);
  size_t count;
  OK(throng_crowd_set_destinations(crowd, &agent, &goal, 1));
  CHECK(state_of(crowd, agent).status == THRONG_STATUS_PENDING);
  run(10);
  OK(throng_agent_get_corners(crowd, agent, &corner, 1, &count));
  CHECK(count == 1 && near(corner.x, 5));
  OK(throng_agent_halt(crowd, agent));
  CHECK(state_of(crowd, agent).status == THRONG_STATUS_STOPPED);
  OK(throng_agent_resume(crowd, agent));
  run(120);
  CHECK(state_of(crowd, agent).status == THRONG_STATUS_ARRIVED);
  FAILS(WRONG_STATE, throng_agent_complete_link(crowd, agent));
  FAILS(OFF_MESH, throng_agent_set_destination(crowd, agent, at(99, 0, 0)));

  ThrongVec3 square[] = {{-2, 0, -2}, {2, 0, -2}, {2, 0, 2}, {-2, 0, 2}};
  ThrongObstacleId fence;
  OK(throng_agent_warp(crowd, agent, at(0, 0, 0)));
  OK(throng_obstacle_add_outline(crowd, square, 4, 2, 1, 1, &fence));
  OK(throng_crowd_set_velocities(crowd, &agent, &east, 1));
  run(60);
  CHECK(near(state_of(crowd, agent).position.x, 1.5f));
  OK(throng_obstacle_remove(crowd, fence));
  FAILS(STALE_HANDLE, throng_obstacle_remove(crowd, fence));
  run(30);
  CHECK(state_of(crowd, agent).position.x > 2.5f);
}

static void use_structs_of_other_releases(ThrongAgentId agent) {
  struct {
    ThrongAgentSettings known;
    uint32_t added;
  } newer;
  OK(throng_agent_settings_init((ThrongAgentSettings *)&newer, sizeof newer, THRONG_PRESET_PEDESTRIAN));
  OK(throng_agent_set_settings(crowd, agent, &newer.known));
  newer.added = 1;
  FAILS(STRUCT_SIZE, throng_agent_set_settings(crowd, agent, &newer.known));

  // An older struct ends before `speed`, so that is neither written nor read.
  ThrongAgentSettings older = {.size = offsetof(ThrongAgentSettings, speed), .speed = -1};
  OK(throng_agent_get_settings(crowd, agent, &older));
  CHECK(older.radius == newer.known.radius && older.speed == -1);
  OK(throng_agent_set_settings(crowd, agent, &older));
  older.size = sizeof older;
  OK(throng_agent_get_settings(crowd, agent, &older));
  CHECK(older.speed == 3.5f);

  older.preset = 9;
  FAILS(INVALID_ARGUMENT, throng_agent_set_settings(crowd, agent, &older));
  CHECK(strstr(throng_last_error(), "`preset`") != NULL);
  older.size = 0;
  FAILS(STRUCT_SIZE, throng_agent_set_settings(crowd, agent, &older));
}

static void pass_null_and_stale_arguments(ThrongAgentId agent) {
  ThrongVec3 position;
  ThrongEvent event = {.size = sizeof event};
  size_t count;
  FAILS(NULL_POINTER, throng_agent_spawn(crowd, at(0, 0, 0), NULL, NULL, NULL));
  FAILS(BUFFER_TOO_SMALL, throng_crowd_get_positions(crowd, &position, 0, &count));
  CHECK(count == 1);
  FAILS(NULL_POINTER, throng_crowd_get_positions(crowd, NULL, 1, &count));
  FAILS(NULL_POINTER, throng_crowd_get_positions(crowd, &position, 1, NULL));
  FAILS(NULL_POINTER, throng_agent_get_state(crowd, agent, NULL));
  FAILS(NULL_POINTER, throng_agent_set_settings(crowd, agent, NULL));
  FAILS(INVALID_ARGUMENT, throng_crowd_step(crowd, NAN));
  FAILS(INVALID_ARGUMENT, throng_crowd_get_event(crowd, 99, &event));
  FAILS(STALE_HANDLE, throng_agent_pause(crowd, (ThrongAgentId){0}));
  OK(throng_agent_remove(crowd, agent));
  FAILS(STALE_HANDLE, throng_agent_pause(crowd, agent));
  OK(throng_surface_remove(crowd, surface));
  FAILS(STALE_HANDLE, throng_surface_set_enabled(crowd, surface, 1));
  OK(throng_crowd_destroy(crowd));
  FAILS(STALE_HANDLE, throng_crowd_step(crowd, 0.1f));
  OK(throng_crowd_destroy((ThrongCrowd){0}));
}

int main(void) {
  ThrongAgentId agent;
  bake_a_floor();
  query();
  shut_and_bridge();
  OK(throng_agent_spawn(crowd, at(0, 0, 0), NULL, NULL, &agent));
  give_orders(agent);
  use_structs_of_other_releases(agent);
  pass_null_and_stale_arguments(agent);
  return 0;
}
