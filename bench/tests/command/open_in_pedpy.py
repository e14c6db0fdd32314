"""Opens a file of `throng run --sqlite` as a planner would, and prints what PedPy makes of it."""

import json
import sys
from pathlib import Path

import pedpy

path: Path = Path(sys.argv[1])
tracks: pedpy.TrajectoryData = pedpy.load_trajectory_from_jupedsim_sqlite(trajectory_file=path)
ground: pedpy.WalkableArea = pedpy.load_walkable_area_from_jupedsim_sqlite(trajectory_file=path)
line: pedpy.MeasurementLine = pedpy.MeasurementLine([(20.8, 5), (20.8, 15)])
found: dict[str, float] = {
    "fps": tracks.frame_rate,
    "agents": int(tracks.data["id"].nunique()),
    "crossed": len(pedpy.compute_n_t(traj_data=tracks, measurement_line=line)[1]),
    "inside": bool(pedpy.is_trajectory_valid(traj_data=tracks, walkable_area=ground)),
    "area": ground.area,
    "holes": len(ground.polygon.interiors),
}
print(json.dumps(found))
