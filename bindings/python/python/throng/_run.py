"""Playing scenes."""

import json
import os
from dataclasses import dataclass
from typing import Any

from . import _native


@dataclass(frozen=True)
class Run:
    """A scene that has been played."""

    report: dict[str, Any]
    """What `throng run --json` prints."""


def run(
    path: str | os.PathLike[str],
    seed: int | None = None,
    **options: str | os.PathLike[str] | float | bool | None,
) -> Run:
    """Plays a scene file or a built-in scene.

    `options` are those of `throng run`, with `_` for `-`: `ticks=300`, `times="times.csv"`, `no_quality=True`.
    """
    words: list[str] = []
    for name, value in {"seed": seed, **options}.items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            words.append(flag)
        elif value is not None and value is not False:
            words.append(f"{flag}={os.fspath(value) if isinstance(value, os.PathLike) else value}")
    return Run(json.loads(_native.report([*words, "--", os.fspath(path)])))
