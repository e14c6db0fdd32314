"""Throng beside JuPedSim: 75 people pass a gate 0.5 m wide, through which 1.16 a second were measured.

Both get the same ground, starts, goal and free speed, on one thread, and but for the radius their own defaults.
"""

import statistics
import time
from collections.abc import Callable

import jupedsim
import numpy as np
from numpy.typing import NDArray

import throng

HALF: list[tuple[float, float]] = [(2.8, 6.7), (2.8, 0), (0.4, 0), (0.25, -0.15), (0.25, -1.1), (2.8, -1.1), (2.8, -3)]
OUTLINE: list[tuple[float, float]] = HALF + [(-x, y) for x, y in reversed(HALF)]
PEOPLE: int = 75
OUT_BELOW: float = -1.8
LONGEST: float = 150
# The best of 0.13, 0.15 and 0.185 m. With the last, which is ours, most of its runs clog.
JUPEDSIM_RADIUS: float = 0.13

Points = NDArray[np.float64]


def scatter(seed: int) -> Points:
    """On a grid, each a little off its point."""
    random = np.random.default_rng(seed)
    grid = np.array([[x, y] for x in np.arange(-2.4, 2.5, 0.6) for y in np.arange(0.4, 6.4, 0.6)])
    return np.asarray(random.permutation(grid)[:PEOPLE] + random.uniform(-0.08, 0.08, (PEOPLE, 2)))


def with_throng(starts: Points) -> list[float]:
    """The second at which each gets out."""
    ring = ", ".join(f"{x} {y}" for x, y in [*OUTLINE, OUTLINE[0]])
    crowd = throng.Crowd(throng.NavMesh.bake(throng.Level.from_wkt(f"POLYGON (({ring}))"), radius=0.185), threads=1)
    crowd.set_destinations(crowd.spawn(np.insert(starts, 1, 0, axis=1), preset="pedestrian"), [0, 0, -2.4])
    times: list[float] = []
    for tick in range(int(LONGEST * 30)):
        crowd.step(1 / 30)
        crowd.remove(crowd.ids()[crowd.positions()[:, 2] < OUT_BELOW])
        times += [tick / 30] * (PEOPLE - len(crowd) - len(times))
        if len(times) == PEOPLE:
            break
    return times


def with_jupedsim(starts: Points) -> list[float]:
    run = jupedsim.Simulation(model=jupedsim.CollisionFreeSpeedModel(), geometry=OUTLINE)
    stage = run.add_exit_stage([(-2.8, -3), (2.8, -3), (2.8, OUT_BELOW), (-2.8, OUT_BELOW)])
    journey = run.add_journey(jupedsim.JourneyDescription([stage]))
    for x, y in starts:
        person = jupedsim.CollisionFreeSpeedModelAgentParameters(
            position=(x, y), desired_speed=1.34, radius=JUPEDSIM_RADIUS, journey_id=journey, stage_id=stage
        )
        run.add_agent(person)
    times: list[float] = []
    while len(times) < PEOPLE and run.elapsed_time() < LONGEST:
        run.iterate()
        times += [run.elapsed_time()] * (PEOPLE - run.agent_count() - len(times))
    return times


def main() -> None:
    rivals: dict[str, Callable[[Points], list[float]]] = {"Throng": with_throng, "JuPedSim": with_jupedsim}
    results: dict[str, list[tuple[list[float], float]]] = {name: [] for name in rivals}
    for seed in range(5):
        for name, play in rivals.items():
            began = time.perf_counter()
            results[name].append((play(scatter(seed)), time.perf_counter() - began))
    for name, runs in results.items():
        cleared = [run for run in runs if len(run[0]) == PEOPLE]
        print(f"{name}: {len(cleared)} of {len(runs)} runs clear")
        if cleared:
            flows = [60 / (times[67] - times[7]) for times, _ in cleared]
            print(f"  {statistics.mean(flows):.2f} people a second, from {min(flows):.2f} to {max(flows):.2f}")
            print(f"  {statistics.median(seconds for _, seconds in cleared):.3f} s of wall time for a run")


if __name__ == "__main__":
    main()
