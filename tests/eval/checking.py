"""What the tasks' checks share. A check runs in the finished project, and passes by exiting with 0."""

import subprocess
import sys
from pathlib import Path


def equal(actual: object, expected: object) -> None:
    assert actual == expected, f"expected {expected!r}, got {actual!r}"


def attempt(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, check=False)


def output(*command: str | Path) -> str:
    """What a command prints. It has to succeed."""
    done = attempt(*command)
    assert done.returncode == 0, f"{command} exited with {done.returncode}:\n{done.stdout}{done.stderr}"
    return done.stdout


def task_file(name: str) -> Path:
    return Path(sys.argv[0]).parent / name


def original(name: str) -> bytes:
    return task_file(f"project/{name}").read_bytes()


def unchanged(*names: str) -> None:
    for name in names:
        assert Path(name).read_bytes() == original(name), f"{name} was changed"


def passes_c_check(*arguments: str) -> None:
    """Builds the task's check.c with these sources and flags, and runs it."""
    output("cc", "-std=c11", "-I.", "-o", "check-program", task_file("check.c"), *arguments)
    output("./check-program")
