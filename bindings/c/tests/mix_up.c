// Compiles only if HANDLE is ThrongAgentId.
#include "throng.h"

ThrongResult remove_agent(ThrongCrowd crowd, HANDLE handle) { return throng_agent_remove(crowd, handle); }
