// The quickest of several destinations, and speed by area.
#include "check.h"

int main(void) {
  const ThrongVec3 exits[2] = {{30, 0, 0}, {0, 0, 8}};
  ThrongVec3 choices[2];
  ThrongAgentId agent;
  ThrongCrowd crowd;
  size_t count;
  float up, down;
  OK(throng_crowd_create_without_mesh(&crowd));
  choices[0] = at(0, 0, 0);
  OK(throng_crowd_spawn_many(crowd, choices, 1, NULL, NULL, &agent));

  FAILS(NULL_POINTER, throng_agent_set_quickest_destination(crowd, agent, NULL, 2));
  OK(throng_agent_set_quickest_destination(crowd, agent, exits, 2));
  OK(throng_agent_get_destination_choices(crowd, agent, choices, 2, &count));
  CHECK(count == 2 && choices[0].x == 30);
  for (int tick = 0; tick < 150; tick++) OK(throng_crowd_step(crowd, 1.0f / 30.0f));
  CHECK(state_of(crowd, agent).position.z > 7.9f);

  FAILS(INVALID_ARGUMENT, throng_crowd_set_area_speed(crowd, 259, 0.5f, 0.5f));
  FAILS(INVALID_ARGUMENT, throng_crowd_set_area_speed(crowd, 3, 0, 0.5f));
  OK(throng_crowd_set_area_speed(crowd, 3, 0.25f, 0.5f));
  OK(throng_crowd_get_area_speed(crowd, 3, &up, &down));
  CHECK(up == 0.25f && down == 0.5f);
  OK(throng_crowd_destroy(crowd));
  return 0;
}
