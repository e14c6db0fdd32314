// A floor that is streamed in as two joined pieces, with a thin wall on half of their seam.
#include <math.h>

#include "check.h"

static ThrongMeshData bake_room(void) {
  ThrongLevel level;
  ThrongBakeSettings settings;
  ThrongMeshData room;
  OK(throng_level_create(&level));
  OK(throng_level_add_box(level, at(-5, -1, -5), at(5, 0, 5), THRONG_AREA_WALKABLE));
  OK(throng_level_add_box(level, at(4.98f, 0, -5), at(5, 3, 1), THRONG_AREA_NOT_WALKABLE));
  OK(throng_bake_settings_init(&settings, sizeof settings));
  settings.joinable = 1;
  OK(throng_level_bake(level, &settings, &room));
  OK(throng_level_destroy(level));
  return room;
}

int main(void) {
  ThrongMeshData room = bake_room();
  ThrongQuat level = {0, 0, 0, 1};
  ThrongCrowd crowd;
  ThrongSurfaceId west, east;
  ThrongAgentId agent;
  float furthest = 0;
  int step;
  OK(throng_crowd_create(&crowd));
  OK(throng_surface_add(crowd, room, 1, &west));
  OK(throng_surface_set_join(crowd, west, 1, 0.05f));
  OK(throng_agent_spawn(crowd, at(0, 0, 0), NULL, NULL, &agent));
  OK(throng_surface_add(crowd, room, 1, &east));
  OK(throng_surface_set_pose(crowd, east, at(10.1f, 0, 0), level));
  FAILS(INVALID_ARGUMENT, throng_surface_set_join(crowd, east, 1, -1));
  CHECK(strstr(throng_last_error(), "join_margin") != NULL);
  OK(throng_surface_set_join(crowd, east, 1, 0.2f));
  FAILS(INVALID_ARGUMENT, throng_surface_set_platform(crowd, east, 1));
  OK(throng_agent_set_destination(crowd, agent, at(10, 0, 0)));
  for (step = 0; step < 200; step++) {
    OK(throng_crowd_step(crowd, 1.0f / 30));
    if (state_of(crowd, agent).position.z > furthest) furthest = state_of(crowd, agent).position.z;
  }
  CHECK(state_of(crowd, agent).status == THRONG_STATUS_ARRIVED && furthest > 1.49f);
  OK(throng_surface_remove(crowd, west));
  OK(throng_crowd_step(crowd, 1.0f / 30));
  CHECK(fabsf(state_of(crowd, agent).position.x - 10) < 0.3f);
  OK(throng_crowd_destroy(crowd));
  OK(throng_mesh_data_destroy(room));
  return 0;
}
