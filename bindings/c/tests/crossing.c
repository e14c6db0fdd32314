// Eight agents pass a pillar, jump a gap and go round a carved wall. Prints the hash of every step.
#include <inttypes.h>

#include "check.h"

enum { AGENTS = 8, STEPS = 800, SAVED_STEP = 100 };
static const float DT = 1.0f / 32;
static const ThrongLinkId NO_LINK = {0};

static ThrongMeshData bake(void) {
  ThrongLevel level;
  ThrongMeshData data;
  OK(throng_level_create(&level));
  OK(throng_level_add_box(level, at(-20, -1, -10), at(-1, 0, 10), THRONG_AREA_WALKABLE));
  OK(throng_level_add_box(level, at(1, -1, -10), at(20, 0, 10), THRONG_AREA_WALKABLE));
  OK(throng_level_bake(level, NULL, &data));
  OK(throng_level_destroy(level));
  return data;
}

static ThrongCrowd crowd_on(ThrongMeshData data) {
  ThrongCrowd crowd;
  ThrongSurfaceId surface;
  OK(throng_crowd_create(&crowd));
  OK(throng_surface_add(crowd, data, 1, &surface));
  return crowd;
}

static ThrongLinkId furnish(ThrongCrowd crowd) {
  ThrongLink link;
  ThrongLinkId jump;
  OK(throng_link_init(&link, sizeof link));
  link.from = at(-2, 0, 0);
  link.to = at(2, 0, 0);
  link.width = 12;
  OK(throng_link_add(crowd, &link, &jump));

  ThrongCarver carver;
  ThrongCarverId wall;
  OK(throng_carver_init(&carver, sizeof carver));
  carver.center = at(8, 1, 0);
  carver.dimensions = at(1, 2, 4);
  OK(throng_carver_add(crowd, &carver, &wall));

  ThrongObstacle obstacle;
  ThrongObstacleId pillar;
  OK(throng_obstacle_init(&obstacle, sizeof obstacle));
  obstacle.center = at(-8, 0, 1);
  obstacle.radius = 1;
  OK(throng_obstacle_add(crowd, &obstacle, &pillar));
  return jump;
}

static void populate(ThrongCrowd crowd) {
  ThrongAgentSettings settings;
  OK(throng_agent_settings_init(&settings, sizeof settings, THRONG_PRESET_DEFAULT));
  settings.speed = 4;
  for (int lane = 0; lane < AGENTS; lane++) {
    float z = (float)lane * 2 - 7;
    ThrongAgentId agent;
    OK(throng_agent_spawn(crowd, at(-15, 0, z), &settings, NULL, &agent));
    OK(throng_agent_set_destination(crowd, agent, at(15, 0, -z)));
  }
}

static void check_arrays(ThrongCrowd crowd) {
  ThrongAgentId ids[AGENTS];
  ThrongVec3 positions[AGENTS], velocities[AGENTS];
  float headings[AGENTS];
  size_t count;
  OK(throng_crowd_get_ids(crowd, ids, AGENTS, &count));
  OK(throng_crowd_get_positions(crowd, positions, AGENTS, &count));
  OK(throng_crowd_get_velocities(crowd, velocities, AGENTS, &count));
  OK(throng_crowd_get_headings(crowd, headings, AGENTS, &count));
  CHECK(count == AGENTS);
  for (size_t row = 0; row < count; row++) {
    ThrongAgentState state = state_of(crowd, ids[row]);
    CHECK(memcmp(&state.position, &positions[row], sizeof(ThrongVec3)) == 0);
    CHECK(memcmp(&state.velocity, &velocities[row], sizeof(ThrongVec3)) == 0);
    CHECK(state.heading == headings[row]);
  }
}

static int count_events(ThrongCrowd crowd, uint32_t kind, ThrongLinkId link) {
  size_t count;
  int found = 0;
  ThrongEvent event;
  event.size = sizeof event;
  OK(throng_crowd_get_event_count(crowd, &count));
  for (size_t index = 0; index < count; index++) {
    OK(throng_crowd_get_event(crowd, index, &event));
    found += event.kind == kind && event.link.bits == link.bits;
  }
  return found;
}

// Another crowd, on one thread and one lane, takes the run up from bytes.
static uint64_t replay(ThrongMeshData data, ThrongSnapshot saved) {
  size_t count;
  OK(throng_snapshot_to_bytes(saved, NULL, 0, &count));
  uint8_t *bytes = (uint8_t *)malloc(count);
  OK(throng_snapshot_to_bytes(saved, bytes, count, &count));
  ThrongSnapshot loaded;
  FAILS(BAD_DATA, throng_snapshot_from_bytes(bytes, count - 1, &loaded));
  OK(throng_snapshot_from_bytes(bytes, count, &loaded));
  free(bytes);

  ThrongCrowd crowd = crowd_on(data);
  ThrongCrowdSettings settings;
  OK(throng_crowd_settings_init(&settings, sizeof settings));
  CHECK(settings.size == sizeof settings && settings.threads == 0 && settings.simd == THRONG_SIMD_BEST);
  settings.threads = 1;
  settings.simd = THRONG_SIMD_SCALAR;
  OK(throng_crowd_configure(crowd, &settings));
  OK(throng_snapshot_restore(crowd, loaded));
  uint64_t tick, hash;
  OK(throng_crowd_get_step_count(crowd, &tick));
  CHECK(tick == SAVED_STEP);
  for (; tick < STEPS; tick++) OK(throng_crowd_step(crowd, DT));
  OK(throng_crowd_get_state_hash(crowd, &hash));
  OK(throng_snapshot_destroy(loaded));
  OK(throng_crowd_destroy(crowd));
  return hash;
}

int main(void) {
  ThrongMeshData data = bake();
  ThrongCrowd crowd = crowd_on(data);
  ThrongLinkId jump = furnish(crowd);
  populate(crowd);

  ThrongSnapshot saved;
  OK(throng_snapshot_create(crowd, &saved));
  uint64_t hash = 0;
  int jumps = 0, arrivals = 0;
  for (int step = 1; step <= STEPS; step++) {
    OK(throng_crowd_step(crowd, DT));
    OK(throng_crowd_get_state_hash(crowd, &hash));
    printf("%016" PRIx64 "\n", hash);
    check_arrays(crowd);
    jumps += count_events(crowd, THRONG_EVENT_LINK_ENTERED, jump);
    arrivals += count_events(crowd, THRONG_EVENT_ARRIVED, NO_LINK);
    if (step == SAVED_STEP) OK(throng_snapshot_update(crowd, saved));
  }
  CHECK(jumps == AGENTS);
  CHECK(arrivals == AGENTS);
  CHECK(replay(data, saved) == hash);

  OK(throng_snapshot_destroy(saved));
  OK(throng_crowd_destroy(crowd));
  OK(throng_mesh_data_destroy(data));
  return 0;
}
