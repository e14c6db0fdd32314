// Level files, finished meshes, streaming, ready-made paths and the hand-off record.
#include "check.h"

static const float DT = 1.0f / 30;

static void files(void) {
  ThrongLevel level;
  ThrongMeshData data, loaded, kept;
  ThrongIsland islands[2];
  size_t count;
  // Two floors in centimetres, with Z up.
  FILE *file = fopen("world.obj", "w");
  fputs("v 0 0 0\nv 900 0 0\nv 900 900 0\nv 0 900 0\nv 0 0 500\nv 500 0 500\nv 500 500 500\nv 0 500 500\n", file);
  fputs("f 1 2 3 4\nf 5 6 7 8\n", file);
  fclose(file);
  FAILS(SYSTEM, throng_level_load("missing.obj", &level));
  CHECK(strstr(throng_last_error(), "missing.obj") != NULL);
  FAILS(INVALID_ARGUMENT, throng_level_load("\xff.obj", &level));
  FAILS(NULL_POINTER, throng_level_load(NULL, &level));
  FAILS(BAD_DATA, throng_level_from_wkt("POLYGON ((", &level));
  OK(throng_level_load("world.obj", &level));
  FAILS(INVALID_ARGUMENT, throng_level_convert(level, 0, 1, 0));
  OK(throng_level_convert(level, 0.01f, 1, 0));
  OK(throng_level_bake(level, NULL, &data));
  OK(throng_mesh_data_save(data, "world.navmesh"));
  FAILS(BAD_DATA, throng_mesh_data_load("world.obj", &loaded));
  OK(throng_mesh_data_load("world.navmesh", &loaded));
  OK(throng_mesh_data_get_islands(loaded, islands, 2, &count));
  CHECK(count == 2 && islands[0].area > 55 && islands[0].area < 65 && islands[1].point.y > 4.9f);
  OK(throng_mesh_data_reachable_from(loaded, &islands[0].point, 1, &kept));
  OK(throng_mesh_data_get_islands(kept, NULL, 0, &count));
  CHECK(count == 1);
}

static void other_sources(void) {
  const ThrongVec3 corners[4] = {{0, 0, 0}, {9, 0, 0}, {9, 0, 9}, {0, 0, 9}};
  const uint32_t indices[6] = {0, 1, 2, 0, 3, 2};
  const float heights[4] = {0, 1, 0, 1};
  ThrongMeshData data;
  ThrongLevel level;
  ThrongIsland island;
  size_t count;
  FAILS(INVALID_ARGUMENT, throng_mesh_data_from_triangles(corners, 3, indices, 6, NULL, 0, NULL, &data));
  OK(throng_mesh_data_from_triangles(corners, 4, indices, 6, NULL, 0, NULL, &data));
  OK(throng_mesh_data_get_islands(data, &island, 1, &count));
  CHECK(island.area == 81);
  OK(throng_level_create(&level));
  OK(throng_level_add_height_field(level, heights, 4, 2, at(100, 7, 0), 10, 20, THRONG_AREA_WALKABLE));
  OK(throng_level_bake(level, NULL, &data));
  OK(throng_mesh_data_get_islands(data, &island, 1, &count));
  CHECK(island.min.x > 100 && island.min.y > 7 && island.max.z > 18);
}

static uint32_t status_of_way(ThrongCrowd crowd) {
  ThrongPath path;
  uint32_t status;
  OK(throng_crowd_find_path(crowd, at(5, 0, 5), at(115, 0, 5), NULL, &path));
  OK(throng_path_get_status(path, &status));
  OK(throng_path_destroy(path));
  return status;
}

int main(void) {
  ThrongLevel level;
  ThrongMeshData data, walled;
  ThrongCrowd crowd;
  ThrongSurfaceId surface;
  ThrongTileCell cell, cells[3];
  size_t count;
  files();
  other_sources();
  OK(throng_level_from_wkt("POLYGON ((0 0, 120 0, 120 10, 0 10, 0 0))", &level));
  OK(throng_level_bake(level, NULL, &data));
  OK(throng_crowd_create(&crowd));
  OK(throng_surface_add(crowd, data, 1, &surface));

  OK(throng_mesh_data_get_tile_cells(data, cells, 3, &count));
  OK(throng_surface_get_tile_cell(crowd, surface, at(60, 0, 5), &cell));
  CHECK(count == 3 && cell.x == cells[1].x && cell.z == cells[1].z);
  OK(throng_surface_set_tile_loaded(crowd, surface, cell, 0));
  CHECK(status_of_way(crowd) == THRONG_PATH_PARTIAL);
  OK(throng_surface_set_tile_loaded(crowd, surface, cell, 1));
  CHECK(status_of_way(crowd) == THRONG_PATH_COMPLETE);
  cell.z = 9;
  FAILS(INVALID_ARGUMENT, throng_surface_set_tile_loaded(crowd, surface, cell, 0));

  ThrongAgentId agent;
  ThrongPath path;
  ThrongHandOff hand_off;
  ThrongStats stats;
  ThrongVec3 corners[2];
  float length;
  hand_off.size = sizeof hand_off;
  stats.size = sizeof stats;
  OK(throng_agent_spawn(crowd, at(5, 0, 5), NULL, NULL, &agent));
  FAILS(WRONG_STATE, throng_agent_get_hand_off(crowd, agent, &hand_off));
  FAILS(WRONG_STATE, throng_agent_begin_link(crowd, agent));
  FAILS(WRONG_STATE, throng_agent_get_link_ends(crowd, agent, &corners[0], &corners[1]));
  OK(throng_agent_set_watched(crowd, agent, 1));
  OK(throng_crowd_step(crowd, DT));
  OK(throng_agent_get_hand_off(crowd, agent, &hand_off));
  CHECK(!hand_off.target.has_value && hand_off.target.withheld == THRONG_WITHHELD_NO_ORDER);

  OK(throng_crowd_find_path(crowd, at(5, 0, 5), at(25, 0, 5), NULL, &path));
  OK(throng_path_get_length(path, &length));
  OK(throng_path_get_corners(path, corners, 2, &count));
  CHECK(length == 20 && count == 2 && corners[1].x == 25);
  OK(throng_agent_set_path(crowd, agent, path));
  CHECK(state_of(crowd, agent).remaining_distance == 20);
  OK(throng_path_destroy(path));
  FAILS(STALE_HANDLE, throng_agent_set_path(crowd, agent, path));
  OK(throng_crowd_step(crowd, DT));
  OK(throng_agent_get_hand_off(crowd, agent, &hand_off));
  CHECK(hand_off.desired_velocity.value.x > 3 && hand_off.safe_velocity.withheld == THRONG_WITHHELD_ACCELERATING);
  OK(throng_crowd_get_stats(crowd, &stats));
  CHECK(stats.agents == 1 && stats.searches == 0);
  OK(throng_agent_repath(crowd, agent));
  OK(throng_crowd_step(crowd, DT));
  OK(throng_crowd_get_stats(crowd, &stats));
  CHECK(stats.searches == 1);

  OK(throng_level_add_box(level, at(100, 0, -1), at(101, 3, 11), THRONG_AREA_WALKABLE));
  OK(throng_level_rebake(level, data, NULL, &walled));
  OK(throng_surface_set_data(crowd, surface, walled));
  CHECK(status_of_way(crowd) == THRONG_PATH_PARTIAL);

  ThrongCarver carver;
  ThrongCarverId trench;
  OK(throng_carver_init(&carver, sizeof carver));
  carver.center = at(60, 0, 1);
  carver.dimensions = at(110, 2, 1);
  OK(throng_crowd_set_rebuild_budget(crowd, 1));
  OK(throng_carver_add(crowd, &carver, &trench));
  OK(throng_crowd_step(crowd, DT));
  OK(throng_crowd_get_stats(crowd, &stats));
  CHECK(stats.pending_tiles >= 2);
  return 0;
}
