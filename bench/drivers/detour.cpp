// Runs DetourCrowd for `throng bench --peers`, with two arguments: its quality, medium or high, and its query range in radii.
#include <algorithm>
#include <cstring>
#include <string>

#include "DetourCommon.h"
#include "DetourCrowd.h"
#include "protocol.h"

// The size of DetourCrowd's own corridors; it searches again when a longer route runs short.
constexpr int CORRIDOR = 256;
constexpr int MOST_NODES = 65535;

static void require(bool holds, const char* fault) {
    if (holds) return;
    fprintf(stderr, "DetourCrowd: %s\n", fault);
    exit(1);
}

static void loadTileSet(dtNavMesh& mesh, std::vector<unsigned char>& bytes) {
    struct { int magic, version, tiles; dtNavMeshParams params; } header;
    struct { dtTileRef reference; int size; } tile;
    require(bytes.size() >= sizeof header, "there is no mesh");
    memcpy(&header, bytes.data(), sizeof header);
    require(dtStatusSucceed(mesh.init(&header.params)), "the mesh was refused");
    size_t at = sizeof header;
    for (int index = 0; index < header.tiles; ++index) {
        require(at + sizeof tile <= bytes.size(), "the mesh is cut short");
        memcpy(&tile, &bytes[at], sizeof tile);
        at += sizeof tile;
        require(dtStatusSucceed(mesh.addTile(&bytes[at], tile.size, 0, 0, nullptr)), "a tile was refused");
        at += tile.size;
    }
}

// The crowd's own queue takes thousands of ticks to route a large crowd, so routes are handed to it
// ready made, outside the timed step.
static void route(dtCrowd& crowd, const dtNavMeshQuery& query, int index, const float* goal) {
    static std::vector<dtPolyRef> path(MOST_NODES);
    dtCrowdAgent* agent = crowd.getEditableAgent(index);
    dtPolyRef end = 0;
    float target[3];
    int length = 0;
    query.findNearestPoly(goal, crowd.getQueryHalfExtents(), crowd.getFilter(0), &end, target);
    if (!crowd.requestMoveTarget(index, end, target)) return;
    query.findPath(agent->corridor.getFirstPoly(), end, agent->npos, target, crowd.getFilter(0), path.data(), &length, MOST_NODES);
    if (length == 0) return;
    length = std::min(length, CORRIDOR - 1);
    if (path[length - 1] != end) query.closestPointOnPoly(path[length - 1], goal, target, nullptr);
    agent->corridor.setCorridor(target, path.data(), length);
    agent->targetState = DT_CROWDAGENT_TARGET_VALID;
}

int main(int count, char** arguments) {
    require(count == 3, "it needs a quality and a range");
    const bool isHigh = std::string(arguments[1]) == "high";
    Scene scene;
    dtNavMesh mesh;
    loadTileSet(mesh, scene.tileSet);
    float widest = 0;
    for (const Agent& agent : scene.agents) widest = std::max(widest, agent.radius);
    dtNavMeshQuery query;
    dtCrowd crowd;
    require(dtStatusSucceed(query.init(&mesh, MOST_NODES)) && crowd.init(scene.agents.size(), widest, &mesh), "out of memory");

    // The presets and flags are those of Recast's demo.
    dtObstacleAvoidanceParams sampling = *crowd.getObstacleAvoidanceParams(0);
    sampling.velBias = 0.5f;
    sampling.adaptiveDivs = isHigh ? 7 : 5;
    sampling.adaptiveRings = isHigh ? 3 : 2;
    sampling.adaptiveDepth = isHigh ? 3 : 2;
    crowd.setObstacleAvoidanceParams(0, &sampling);
    for (const Agent& agent : scene.agents) {
        dtCrowdAgentParams params = {};
        params.radius = agent.radius;
        params.height = agent.height;
        params.maxSpeed = agent.speed;
        params.maxAcceleration = agent.acceleration > 0 ? agent.acceleration : 1e6f;
        params.collisionQueryRange = std::stof(arguments[2]) * agent.radius;
        params.pathOptimizationRange = 30 * agent.radius;
        params.updateFlags = DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OBSTACLE_AVOIDANCE | DT_CROWD_OPTIMIZE_VIS | DT_CROWD_OPTIMIZE_TOPO;
        const int index = crowd.addAgent(agent.position, &params);
        require(index >= 0 && crowd.getAgent(index)->state == DT_CROWDAGENT_STATE_WALKING, "an agent is off the mesh");
    }

    const auto obey = [&](size_t agent, OrderKind kind, const float* vector) {
        if (kind == GO_TO) route(crowd, query, agent, vector);
        if (kind == REMOVE) crowd.removeAgent(agent);
    };
    const auto read = [&](size_t agent) {
        State state;
        dtVcopy(state.position, crowd.getAgent(agent)->npos);
        dtVcopy(state.velocity, crowd.getAgent(agent)->vel);
        return state;
    };
    serve(scene.agents.size(), obey, [&] { crowd.update(scene.dt, nullptr); }, read);
}
