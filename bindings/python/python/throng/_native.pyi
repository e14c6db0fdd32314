import os
from collections.abc import Sequence
from typing import Literal, TypeAlias, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

__all__ = ["Crowd", "Level", "NavMesh", "ThrongError", "command", "report"]

_Point: TypeAlias = Sequence[float] | NDArray[np.floating]

class ThrongError(ValueError):
    """A call or a file was refused. The text names the cause."""

@final
class Level:
    """The geometry that a mesh is baked from."""

    def __new__(cls) -> Level: ...
    @staticmethod
    def load(path: str | os.PathLike[str]) -> Level:
        """Reads an OBJ, glTF, Moving AI or WKT file."""
    @staticmethod
    def from_wkt(text: str) -> Level:
        """A walkable polygon, whose holes are walls. Its (x, y) is our (x, z)."""
    def add_box(self, min: _Point, max: _Point) -> None:
        """Adds a solid."""
    def add_area(self, min: _Point, max: _Point, area: int) -> None:
        """Gives the ground in a box an area number. Those from 3 to 31 are free."""

@final
class NavMesh:
    """The ground on which agents can walk."""

    @staticmethod
    def bake(level: Level, *, radius: float | None = None, height: float | None = None) -> NavMesh:
        """For agents of this size, by default 0.5 by 2 m."""
    @staticmethod
    def load(path: str | os.PathLike[str]) -> NavMesh:
        """Reads a file of `throng bake`."""
    def find_path(self, start: _Point, goal: _Point) -> tuple[NDArray[np.float32], bool]:
        """The corners, both ends included, and whether they reach the goal."""
    def locate(self, point: _Point) -> tuple[float, float, float]:
        """The point on the mesh. One that is far from it is refused."""
    def raycast(self, start: _Point, goal: _Point) -> tuple[tuple[float, float, float], bool]:
        """Where a straight walk ends, and whether a wall ended it."""
    def random_point(self, seed: int) -> tuple[float, float, float]: ...
    def triangles(self) -> NDArray[np.float32]:
        """The mesh, with the shape (n, 3, 3)."""

@final
class Crowd:
    """Agents on a mesh, or on an endless plane.

    Points are one row of three numbers, or a row each. The arrays that it returns are copies in the order of `ids()`,
    which can change with every step.
    """

    def __new__(cls, mesh: NavMesh | None = None, *, threads: int | None = None) -> Crowd: ...
    def spawn(
        self,
        positions: ArrayLike,
        *,
        preset: Literal["default", "pedestrian", "orca"] = "default",
        radius: float | None = None,
        height: float | None = None,
        speed: float | None = None,
    ) -> NDArray[np.uint64]:
        """Adds all of them or none, and returns their ids."""
    def remove(self, ids: ArrayLike) -> None: ...
    def set_destinations(self, ids: ArrayLike, points: ArrayLike) -> None:
        """One point for all, or one each. It orders all of them or none."""
    def set_velocities(self, ids: ArrayLike, velocities: ArrayLike) -> None:
        """The same for the velocities that they want."""
    def set_quickest_destination(self, ids: ArrayLike, points: ArrayLike) -> None:
        """Each takes the quickest of all the points, queues included. Those before one that is refused keep the order."""
    def set_detail(self, ids: ArrayLike, detail: Literal["full", "half", "quarter", "eighth"]) -> None:
        """The share of the steps in which they are steered. It sets all of them or none."""
    def set_area_speed(self, area: int, up: float, down: float | None = None) -> None:
        """Shares of the top speed in an area. Without `down`, both are `up`."""
    def step(self, dt: float, steps: int = 1) -> None:
        """Takes steps of `dt` seconds, without the GIL."""
    def ids(self) -> NDArray[np.uint64]: ...
    def positions(self) -> NDArray[np.float32]: ...
    def velocities(self) -> NDArray[np.float32]: ...
    def arrived(self) -> NDArray[np.bool_]: ...
    def last_step_seconds(self) -> float:
        """The wall time of the last step inside the library."""
    def state_hash(self) -> int: ...
    def snapshot(self) -> bytes: ...
    def restore(self, snapshot: bytes) -> None: ...
    def __len__(self) -> int: ...

def report(words: Sequence[str]) -> str: ...
def command(words: Sequence[str]) -> int: ...
