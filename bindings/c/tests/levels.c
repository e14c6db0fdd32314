// Detour as the planner, and a save that is restored onto an edited level.
#include "check.h"

// A floor with a wall, and beside it an island unless the level is edited.
static ThrongCrowd crowd_on_level(int is_edited) {
  ThrongLevel level;
  ThrongMeshData data;
  ThrongCrowd crowd;
  ThrongSurfaceId surface;
  OK(throng_level_create(&level));
  OK(throng_level_add_box(level, at(-20, -1, -10), at(10, 0, 10), THRONG_AREA_WALKABLE));
  OK(throng_level_add_box(level, at(-6, 0, -4), at(-5, 3, 6), THRONG_AREA_WALKABLE));
  if (!is_edited) OK(throng_level_add_box(level, at(14, -1, -5), at(24, 0, 5), THRONG_AREA_WALKABLE));
  OK(throng_level_bake(level, NULL, &data));
  OK(throng_crowd_create(&crowd));
  OK(throng_surface_add(crowd, data, 1, &surface));
  return crowd;
}

static void plan_with_detour(void) {
  ThrongCrowd crowd = crowd_on_level(0);
  ThrongVec3 corners[16];
  size_t count;
  uint32_t status, limit;
  uint64_t limited;
  OK(throng_query_path_with(crowd, THRONG_PLANNER_DETOUR, at(-15, 0, 0), at(5, 0, 0), NULL, corners, 16, &count,
                            &status, &limit));
  CHECK(status == THRONG_PATH_COMPLETE && limit == THRONG_PLANNER_LIMIT_NONE && count > 2);
  FAILS(INVALID_ARGUMENT,
        throng_query_path_with(crowd, 9, at(-15, 0, 0), at(5, 0, 0), NULL, corners, 16, &count, &status, &limit));

  // Two tiles meet at x = 0. Carvers leave 1 cm of a door there, which is too little for Detour.
  for (int side = -1; side <= 1; side += 2) {
    ThrongCarver carver;
    ThrongCarverId id;
    OK(throng_carver_init(&carver, sizeof carver));
    carver.center = at(0, 1, 5 + (float)side * 10.505f);
    carver.dimensions = at(0.2f, 3, 20);
    OK(throng_carver_add(crowd, &carver, &id));
  }
  ThrongCrowdSettings settings;
  ThrongAgentId agent;
  OK(throng_crowd_settings_init(&settings, sizeof settings));
  settings.planner = THRONG_PLANNER_DETOUR;
  OK(throng_crowd_configure(crowd, &settings));
  OK(throng_agent_spawn(crowd, at(-15, 0, 0), NULL, NULL, &agent));
  OK(throng_agent_set_destination(crowd, agent, at(5, 0, 5)));
  for (int step = 0; step < 600; step++) OK(throng_crowd_step(crowd, 1.0f / 30));
  CHECK(state_of(crowd, agent).status == THRONG_STATUS_PARTIAL);
  OK(throng_crowd_get_limited_searches(crowd, &limited, &limit));
  CHECK(limited > 0 && limit == THRONG_PLANNER_LIMIT_NARROW_GAP);
}

static void restore_onto_an_edited_level(void) {
  ThrongCrowd crowd = crowd_on_level(0), edited = crowd_on_level(1);
  ThrongAgentId mainlander, islander;
  ThrongSnapshot snapshot;
  ThrongMisfit misfits[2];
  size_t count;
  uint32_t is_same;
  OK(throng_agent_spawn(crowd, at(0, 0, 0), NULL, NULL, &mainlander));
  OK(throng_agent_spawn(crowd, at(20, 0, 0), NULL, NULL, &islander));
  OK(throng_agent_set_destination(crowd, islander, at(22, 0, 0)));
  OK(throng_snapshot_create(crowd, &snapshot));
  OK(throng_snapshot_has_same_bake(crowd, snapshot, &is_same));
  CHECK(is_same);
  OK(throng_snapshot_has_same_bake(edited, snapshot, &is_same));
  CHECK(!is_same);

  FAILS(BAD_DATA, throng_snapshot_restore(edited, snapshot));
  FAILS(BUFFER_TOO_SMALL, throng_snapshot_restore_onto_edited_level(edited, snapshot, misfits, 1, &count));
  CHECK(count == 2);
  OK(throng_crowd_get_ids(edited, NULL, 0, &count));
  CHECK(count == 0);
  OK(throng_snapshot_restore_onto_edited_level(edited, snapshot, misfits, 2, &count));
  CHECK(misfits[0].agent.bits == islander.bits && misfits[0].kind == THRONG_MISFIT_OFF_MESH);
  CHECK(misfits[1].agent.bits == islander.bits && misfits[1].kind == THRONG_MISFIT_LOST_DESTINATION);
  CHECK(state_of(edited, mainlander).status == THRONG_STATUS_IDLE);
}

static void warn_of_a_mesh_that_is_inside_out(void) {
  const ThrongVec3 corners[] = {{0, 0, 0}, {9, 0, 0}, {0, 0, 9}, {0, 5, 0}};
  const uint32_t inwards[] = {0, 2, 1, 0, 1, 3, 1, 2, 3, 2, 0, 3};
  ThrongLevel level;
  char text[512];
  size_t count;
  OK(throng_level_create(&level));
  OK(throng_level_get_warnings(level, NULL, text, sizeof text, &count));
  CHECK(count == 1 && text[0] == 0);
  OK(throng_level_add_triangles(level, corners, 4, inwards, 12, THRONG_AREA_WALKABLE));
  OK(throng_level_get_warnings(level, NULL, text, sizeof text, &count));
  CHECK(count == strlen(text) + 1 && strstr(text, "inside out"));
  FAILS(BUFFER_TOO_SMALL, throng_level_get_warnings(level, NULL, text, 8, &count));
}

static void drop_from_a_roof(void) {
  ThrongLevel level;
  ThrongBakeSettings settings;
  ThrongMeshData data;
  ThrongCrowd crowd;
  ThrongSurfaceId surface;
  ThrongVec3 corners[16];
  size_t count;
  uint32_t status, limit;
  OK(throng_level_create(&level));
  OK(throng_level_add_box(level, at(-20, -1, -10), at(10, 0, 10), THRONG_AREA_WALKABLE));
  OK(throng_level_add_box(level, at(0, 0, -4), at(6, 2.5f, 4), THRONG_AREA_WALKABLE));
  OK(throng_bake_settings_init(&settings, sizeof settings));
  settings.drop_height = 3;
  OK(throng_level_bake(level, &settings, &data));
  OK(throng_crowd_create(&crowd));
  OK(throng_surface_add(crowd, data, 1, &surface));
  OK(throng_query_path_with(crowd, THRONG_PLANNER_DETOUR, at(3, 2.5f, 0), at(-9, 0, 0), NULL, corners, 16, &count,
                            &status, &limit));
  CHECK(status == THRONG_PATH_COMPLETE);
}

int main(void) {
  drop_from_a_roof();
  warn_of_a_mesh_that_is_inside_out();
  plan_with_detour();
  restore_onto_an_edited_level();
  return 0;
}
