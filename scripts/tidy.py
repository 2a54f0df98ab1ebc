"""Usage: tidy.py BUILD_FOLDER [FILE...]

Runs clang-tidy on each unit of compilation that has not passed before as it is now. A pass is remembered in the user's
cache, under a hash of all that decides it and no path of the checkout, so that every clone shares it.
"""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-19"
ROOT = Path(__file__).resolve().parent.parent
CONFIG = ROOT / ".clang-tidy"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tenon" / "tidy"
KEEP_SECONDS = 30 * 24 * 3600


@functools.cache
def included_names(file: Path) -> list[str]:
    return re.findall(r'^\s*#\s*include\s*"([^"]+)"', file.read_text(), re.MULTILINE)


def with_includes(file: Path, folders: list[Path], found: list[Path]) -> list[Path]:
    """Adds `file` to `found`, with the project's files that it includes, however indirectly."""
    if file not in found:
        found.append(file)
        for name in included_names(file):
            candidates = (folder / name for folder in [file.parent, *folders])
            if header := next(filter(Path.is_file, candidates), None):
                with_includes(header.resolve(), folders, found)
    return found


def files_of(entry: dict[str, str]) -> list[Path]:
    folders = [Path(flag[2:]) for flag in shlex.split(entry["command"]) if flag.startswith("-I")]
    return with_includes(Path(entry["file"]), folders, [])


def pass_marker(entry: dict[str, str], linter: bytes) -> Path:
    digest = hashlib.sha256(linter + entry["command"].replace(str(ROOT), "").encode())
    for file in files_of(entry):
        digest.update(hashlib.sha256(file.read_bytes().replace(bytes(ROOT), b"")).digest())
    return CACHE / digest.hexdigest()


def check(build: Path, file: Path, marker: Path) -> bool:
    command = [TIDY, "--quiet", f"--config-file={CONFIG}", "-p", str(build), str(file)]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode == 0:
        marker.touch()
    else:
        # Headers are reached through links in the build folder. Name them by their place in the project.
        prefix = rf"{re.escape(str(build))}/include/[^/]+/|{re.escape(str(ROOT))}/"
        print(re.sub(prefix, "", run.stdout or run.stderr), flush=True)
    return run.returncode == 0


def main(folder: str, *files: str) -> int | str:
    build = Path(folder).resolve()
    commands = json.loads((build / "compile_commands.json").read_text())
    entries = {Path(entry["file"]).resolve(): entry for entry in commands}
    named = {Path(file).resolve() for file in files}
    chosen = [unit for unit, entry in entries.items() if not named or named.intersection(files_of(entry))]
    if not chosen:
        return f"No target compiles {', '.join(files)}"

    CACHE.mkdir(parents=True, exist_ok=True)
    version = re.findall(rb"version \S+", subprocess.check_output([TIDY, "--version"]))[0]
    markers = {file: pass_marker(entries[file], version + CONFIG.read_bytes()) for file in chosen}
    for marker in CACHE.iterdir():
        if marker in markers.values():
            marker.touch()
        elif marker.stat().st_mtime < time.time() - KEEP_SECONDS:
            marker.unlink(missing_ok=True)

    due = [file for file in chosen if not markers[file].exists()]
    print(f"{len(due)} of {len(chosen)} units to check", flush=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = list(pool.map(lambda file: check(build, file, markers[file]), due))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
