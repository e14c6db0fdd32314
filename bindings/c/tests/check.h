// What the test programs share.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "throng.h"

#define CHECK(condition) check(condition, #condition, __LINE__)
#define OK(call) CHECK((call) == THRONG_RESULT_OK)
#define FAILS(code, call) CHECK((call) == THRONG_RESULT_##code)

static void check(int holds, const char *text, int line) {
  if (!holds) {
    fprintf(stderr, "line %d: %s\nlast error: %s\n", line, text, throng_last_error());
    exit(1);
  }
}

static ThrongVec3 at(float x, float y, float z) {
  ThrongVec3 point = {x, y, z};
  return point;
}

static ThrongAgentState state_of(ThrongCrowd crowd, ThrongAgentId agent) {
  ThrongAgentState state;
  state.size = sizeof state;
  OK(throng_agent_get_state(crowd, agent, &state));
  return state;
}
