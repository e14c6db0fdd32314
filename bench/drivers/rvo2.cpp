// Runs RVO2 for `throng bench --peers`.
#include "RVO.h"
#include "protocol.h"

int main() {
    const Scene scene;
    RVO::RVOSimulator simulator;
    simulator.setTimeStep(scene.dt);
    for (const Agent& agent : scene.agents) {
        simulator.addAgent(RVO::Vector2(agent.position[0], agent.position[2]), agent.range, size_t(agent.neighbours),
                           agent.horizon, agent.wallHorizon, agent.radius, agent.speed);
    }
    for (const auto& ring : scene.walls) {
        std::vector<RVO::Vector2> corners;
        for (const Corner& corner : ring) corners.emplace_back(corner.x, corner.z);
        simulator.addObstacle(corners);
    }
    simulator.processObstacles();

    const auto obey = [&](size_t agent, OrderKind kind, const float* vector) {
        if (kind == STEER) simulator.setAgentPrefVelocity(agent, RVO::Vector2(vector[0], vector[2]));
        if (kind == REMOVE) {
            // RVO2 cannot remove an agent, so it is parked far away.
            simulator.setAgentPosition(agent, RVO::Vector2(1e5f + 20.0f * agent, 1e5f));
            simulator.setAgentMaxNeighbors(agent, 0);
            simulator.setAgentPrefVelocity(agent, RVO::Vector2());
        }
    };
    const auto read = [&](size_t agent) {
        const RVO::Vector2 position = simulator.getAgentPosition(agent), velocity = simulator.getAgentVelocity(agent);
        return State{{position.x(), scene.agents[agent].position[1], position.y()}, {velocity.x(), 0, velocity.y()}};
    };
    serve(scene.agents.size(), obey, [&] { simulator.doStep(); }, read);
}
