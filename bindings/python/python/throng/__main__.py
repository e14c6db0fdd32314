"""The `throng` command."""

import sys

from . import _native


def main() -> int:
    """Returns the exit code."""
    return _native.command(["throng", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
