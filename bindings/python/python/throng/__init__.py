"""Very large crowds on navigation meshes. Units are metres and seconds, and y is up."""

from ._native import Crowd, Level, NavMesh, ThrongError
from ._run import Run, run

__all__ = ["Crowd", "Level", "NavMesh", "Run", "ThrongError", "run"]
