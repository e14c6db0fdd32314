"""What stepping 10,000 agents and reading their positions costs in Python, against the step alone in Rust.

The library times its own part of the same steps. In Rust the positions are a slice, which costs nothing to get.
"""

import statistics
import time

import numpy as np

import throng


def ratio(threads: int) -> float:
    crowd = throng.Crowd(threads=threads)
    starts = np.array([[2.0 * x, 0, 2.0 * z] for x in range(100) for z in range(100)])
    crowd.set_destinations(crowd.spawn(starts), np.random.default_rng(1).permutation(starts))
    crowd.step(1 / 30, 60)
    inside, began = 0.0, time.perf_counter()
    for _ in range(300):
        crowd.step(1 / 30)
        crowd.positions()
        inside += crowd.last_step_seconds()
    return (time.perf_counter() - began) / inside


if __name__ == "__main__":
    for count in [1, 2]:
        print(f"{count} threads: {statistics.median(ratio(count) for _ in range(5)):.3f} times the cost in Rust")
