"""The installed module and command, used from outside the checkout."""

import json
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest

import throng

COMMAND: Path = Path(sys.executable).with_name("throng")
TIMINGS: dict[str, None] = dict.fromkeys(["ns_per_agent_tick", "traffic_ns_per_agent_tick", "phases", "tick_ms"])


def walled() -> throng.NavMesh:
    level = throng.Level()
    level.add_box([-10, -1, -10], [10, 0, 10])
    level.add_box([-1, 0, -4], [1, 3, 10])
    level.add_area([-10, -1, -10], [-2, 1, 10], 3)
    return throng.NavMesh.bake(level, radius=0.5)


def test_a_run_reports_what_the_command_prints(tmp_path: Path) -> None:
    printed = subprocess.run([COMMAND, "run", "door", "--agents=30", "--seed=3", "--json"], capture_output=True, check=True)
    report = throng.run("door", 3, agents=30, times=tmp_path / "times.csv").report
    assert report | TIMINGS == json.loads(printed.stdout) | TIMINGS
    assert report["exits"] == {"1": 30} and len((tmp_path / "times.csv").read_text().splitlines()) == 31
    assert [subprocess.run([COMMAND, *words], capture_output=True).returncode for words in (["run"], ["run", "no"])] == [2, 1]


def test_queries_see_the_wall() -> None:
    mesh = walled()
    corners, is_complete = mesh.find_path([-5, 0, 0], np.array([5.0, 0, 0]))
    assert is_complete and corners[:, 2].min() < -4
    (x, _, _), is_blocked = mesh.raycast([-5, 0, 0], [5, 0, 0])
    assert is_blocked and -2 < x < -1
    assert mesh.locate(mesh.random_point(7)) == pytest.approx(mesh.random_point(7), abs=1e-4)
    assert mesh.triangles().shape[1:] == (3, 3)


def test_a_crowd_takes_orders_in_bulk_and_goes_on_from_a_snapshot() -> None:
    crowd, copy = throng.Crowd(walled()), throng.Crowd(walled(), threads=1)
    starts = np.array([[-8.0, 0, z] for z in (-6, -2, 2, 6)])
    ids = crowd.spawn(starts, speed=2)
    crowd.set_destinations(ids[:3], starts[:3] * [-1, 1, 1])
    crowd.set_quickest_destination(ids[3], [[2, 0, 6], [-8, 0, -8]])
    crowd.set_area_speed(3, 0.5)
    crowd.step(1 / 30, steps=30)
    assert np.linalg.norm(crowd.velocities(), axis=1).max() == pytest.approx(1, abs=0.01)
    copy.restore(crowd.snapshot())
    for each in (crowd, copy):
        each.step(1 / 30, steps=900)
    assert crowd.arrived().all() and crowd.state_hash() == copy.state_hash()
    ends = crowd.positions()[np.argsort(crowd.ids())][:, ::2]
    assert ends == pytest.approx(np.array([[8, -6], [8, -2], [8, 2], [-8, -8]]), abs=0.3)
    crowd.remove(ids[1:].tolist())
    crowd.set_velocities(ids[0], [0, 0, 1])
    crowd.step(1 / 30, steps=15)
    assert len(crowd) == 1 and crowd.velocities()[0] == pytest.approx([0, 0, 1], abs=0.01)


def test_at_a_lower_detail_an_agent_is_steered_less_often() -> None:
    crowd = throng.Crowd()
    near, far = ids = crowd.spawn([[0, 0, 0], [0, 0, 30]], speed=8)
    crowd.set_destinations(ids, [[200, 0, 0], [200, 0, 30]])
    crowd.set_detail(far, "quarter")
    with pytest.raises(throng.ThrongError, match="not in this crowd"):
        crowd.set_detail([near, 5], "eighth")
    speeds = []
    for _ in range(20):
        crowd.step(1 / 30)
        speeds.append(crowd.velocities()[np.argsort(crowd.ids()), 0])
    of_near, of_far = (len(set(each[4:])) for each in np.transpose(speeds))
    assert of_near == 16 and of_far in (4, 5)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda crowd: crowd.spawn([[1, 2]]), "shape"),
        (lambda crowd: crowd.spawn([90, 0, 0]), "mesh"),
        (lambda crowd: crowd.spawn([5, 0, 0], radius=-1), "radius"),
        (lambda crowd: crowd.spawn([5, 0, 0], preset="walker"), "pedestrian"),
        (lambda crowd: crowd.set_detail([], "low"), "quarter"),
        (lambda crowd: crowd.remove([5]), "not in this crowd"),
        (lambda crowd: crowd.set_destinations([1, 2, 3], np.zeros((2, 3))), "2 rows for 3 agents"),
        (lambda crowd: crowd.step(float("nan")), "dt"),
        (lambda crowd: crowd.restore(b"text"), "damaged snapshot"),
        (lambda _: throng.Level.load("missing.obj"), "missing.obj"),
        (lambda _: throng.run("-missing.toml"), "cannot read -missing.toml"),
        (lambda _: throng.run("door", tiks=3), "--tiks"),
    ],
)
def test_errors_name_the_cause(call: Callable[[throng.Crowd], object], cause: str) -> None:
    with pytest.raises(throng.ThrongError, match=cause):
        call(throng.Crowd(walled()))


def test_other_threads_run_while_a_crowd_steps() -> None:
    crowd = throng.Crowd()
    crowd.spawn([0, 0, 0])
    may_look, seen = threading.Event(), threading.Event()

    def look() -> None:
        may_look.wait()
        while not seen.is_set():
            try:
                len(crowd)
            except RuntimeError:  # it is borrowed, so a step is under way
                seen.set()

    thread = threading.Thread(target=look, daemon=True)
    thread.start()
    may_look.set()
    for _ in range(2000):
        if not seen.is_set():
            crowd.step(1 / 30, steps=100)
    assert seen.is_set()


@pytest.mark.parametrize("work", ["throng.Crowd().step(0.03, steps=10**15)", "throng.run('yard', ticks=10**15)"])
def test_ctrl_c_stops_the_work(work: str) -> None:
    script = f"import signal, throng\nsignal.signal(signal.SIGINT, signal.default_int_handler)\nprint(flush=True)\n{work}"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            assert process.stdout is not None and process.stdout.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.5)
            process.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
        finally:
            process.kill()


def test_the_sweep_finds_that_wider_doors_are_quicker() -> None:
    example = Path(__file__).parents[1] / "examples" / "door_sweep.py"
    rows = subprocess.run([sys.executable, example], capture_output=True, check=True, text=True).stdout.splitlines()
    narrow, middle, wide = (float(row.split(",")[1]) for row in rows[1:])
    assert narrow > middle > wide
