"""The time in which a room empties, by the width of its door.

joblib runs the cases side by side. Inside `joblib.parallel_config(backend="dask")`, or "ray", the same code runs on a
cluster, as a case needs no file of the caller's.
"""

import statistics
import tempfile
from pathlib import Path

from joblib import Parallel, delayed

import throng

WIDTHS: list[float] = [0.8, 1.2, 2.0]
SEEDS: range = range(1, 4)


def seconds_to_clear(width: float, seed: int) -> float:
    low, high = 5 - width / 2, 5 + width / 2
    scene = f"""
        duration = 300
        level.wkt = "POLYGON ((0 0, 10 0, 10 {low}, 13 {low}, 13 {high}, 10 {high}, 10 10, 0 10, 0 0))"
        agent.preset = "pedestrian"
        group = [{{ count = 100, within = {{ min = [0, 0, 0], max = [9, 0, 10] }}, to = "exit" }}]
        exit = [{{ min = [12, -1, 0], max = [13, 1, 10] }}]
    """
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "room.toml")
        path.write_text(scene)
        return float(throng.run(path, seed, threads=1, no_quality=True).report["time_to_clear"])


def main() -> None:
    cases = [(width, seed) for width in WIDTHS for seed in SEEDS]
    times = dict(zip(cases, Parallel(n_jobs=-1)(delayed(seconds_to_clear)(*case) for case in cases)))
    print("width,mean,sd")
    for width in WIDTHS:
        own = [times[width, seed] for seed in SEEDS]
        print(f"{width},{statistics.mean(own):.1f},{statistics.stdev(own):.1f}")


if __name__ == "__main__":
    main()
