"""Usage: package.py OUT PLATFORM=FOLDER...

Packs the Godot add-on and the Unity package into OUT, with the libraries that were built in each FOLDER.
"""

import hashlib
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

HERE = Path(__file__).parent

# The file of a library by its name, and Unity's names for the system and for its player.
PLATFORMS = {"linux": ("lib{}.so", "Linux", "Linux64"), "windows": ("{}.dll", "Windows", "Win64")}

PLUGIN = """PluginImporter:
  serializedVersion: 2
  platformData:
  - first:
      Any:
    second:
      enabled: 0
  - first:
      Editor: Editor
    second:
      enabled: 1
      settings:
        CPU: x86_64
        DefaultValueInitialized: true
        OS: {}
  - first:
      Standalone: {}
    second:
      enabled: 1
      settings:
        CPU: x86_64
"""


def copy_with_licences(source: Path, target: Path) -> None:
    shutil.copytree(source, target)
    for licence in HERE.parent.glob("LICENSE-*"):
        shutil.copy(licence, target / f"{licence.name}.txt")


def pack_godot(stage: Path, out: Path, built: dict[str, Path]) -> None:
    addon = stage / "addons/throng"
    copy_with_licences(HERE / "godot/addons/throng", addon)
    (addon / "bin").mkdir()
    for platform, folder in built.items():
        shutil.copy(folder / PLATFORMS[platform][0].format("throng_godot"), addon / "bin")
    shutil.make_archive(str(out / "throng-godot"), "zip", stage, "addons")


def pack_unity(stage: Path, out: Path, built: dict[str, Path]) -> None:
    package = stage / "package"
    copy_with_licences(HERE / "unity/package", package)
    importers: dict[Path, str] = {}
    for platform, folder in built.items():
        pattern, system, player = PLATFORMS[platform]
        plugin = package / "Runtime/Plugins" / system / pattern.format("throng_c")
        plugin.parent.mkdir(parents=True)
        shutil.copy(folder / plugin.name, plugin)
        importers[plugin] = PLUGIN.format(system, player)
    # Unity ignores a packed file without a .meta. Scenes find a script by its guid, so a script must never move.
    for path in list(package.rglob("*")):
        guid = hashlib.sha256(f"throng/{path.relative_to(package).as_posix()}".encode()).hexdigest()[:32]
        rest = "folderAsset: yes\n" if path.is_dir() else importers.get(path, "")
        Path(f"{path}.meta").write_text(f"fileFormatVersion: 2\nguid: {guid}\n{rest}")
    with tarfile.open(out / "throng-unity.tgz", "w:gz") as archive:
        archive.add(package, "package")


def main() -> None:
    out = Path(sys.argv[1])
    built = {platform: Path(folder) for platform, _, folder in (word.partition("=") for word in sys.argv[2:])}
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as stage:
        pack_godot(Path(stage), out, built)
        pack_unity(Path(stage), out, built)


if __name__ == "__main__":
    main()
