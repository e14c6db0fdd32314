// The drivers' side of the pipe that src/peers/process.rs describes.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

struct Agent { float position[3], radius, height, speed, acceleration, neighbours, range, horizon, wallHorizon; };
struct Order { float kind, vector[3]; };
struct State { float position[3], velocity[3]; };
struct Corner { float x, z; };
enum OrderKind { KEEP, STEER, GO_TO, REMOVE };

// The end of the input is how a driver is told to stop.
template <class T> void receive(T* items, size_t count) {
    if (fread(items, sizeof(T), count, stdin) != count) exit(0);
}

template <class T> std::vector<T> receiveList() {
    uint32_t count;
    receive(&count, 1);
    std::vector<T> items(count);
    receive(items.data(), count);
    return items;
}

struct Scene {
    float dt;
    std::vector<Agent> agents;
    std::vector<std::vector<Corner>> walls;
    std::vector<unsigned char> tileSet;

    Scene() {
        receive(&dt, 1);
        agents = receiveList<Agent>();
        for (auto ring = receiveList<Corner>(); !ring.empty(); ring = receiveList<Corner>()) walls.push_back(ring);
        tileSet = receiveList<unsigned char>();
    }
};

// Answers ticks until the input ends. Only `step` is timed.
template <class Obey, class Step, class Read> void serve(size_t agents, Obey obey, Step step, Read read) {
    std::vector<Order> orders(agents);
    std::vector<State> states(agents);
    for (;;) {
        receive(orders.data(), agents);
        for (size_t agent = 0; agent < agents; ++agent) obey(agent, OrderKind(int(orders[agent].kind)), orders[agent].vector);
        const auto started = std::chrono::steady_clock::now();
        step();
        const float seconds = std::chrono::duration<float>(std::chrono::steady_clock::now() - started).count();
        for (size_t agent = 0; agent < agents; ++agent) states[agent] = read(agent);
        fwrite(&seconds, sizeof seconds, 1, stdout);
        fwrite(states.data(), sizeof(State), agents, stdout);
        fflush(stdout);
    }
}
