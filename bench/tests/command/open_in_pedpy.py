"""Opens a file of `throng run --sqlite` as a planner would, and prints what PedPy makes of it."""

import json
import sys
from pathlib import Path

import pedpy

path: Path = Path(sys.argv[1])
tracks: pedpy.TrajectoryData = pedpy.load_trajectory_from_jupedsim_sqlite(trajectory_file=path)
ground: pedpy.WalkableArea = pedpy.load_walkable_area_from_jupedsim_sqlite(trajectory_file=path)
# PedPy misses whoever is under 10 µm past a line in some frame, so there are two, a millimetre apart.
lines: list[pedpy.MeasurementLine] = [pedpy.MeasurementLine([(x, 5), (x, 15)]) for x in (20.8, 20.801)]
crossed: set[int] = set()
for line in lines:
    crossed.update(pedpy.compute_n_t(traj_data=tracks, measurement_line=line)[1]["id"])
found: dict[str, float] = {
    "fps": tracks.frame_rate,
    "agents": int(tracks.data["id"].nunique()),
    "crossed": len(crossed),
    "inside": bool(pedpy.is_trajectory_valid(traj_data=tracks, walkable_area=ground)),
    "area": ground.area,
    "holes": len(ground.polygon.interiors),
}
print(json.dumps(found))
