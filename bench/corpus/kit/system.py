"""Processes, locks and the cache folder."""

import fcntl
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path


class Failure(Exception):
    """A download, compilation or validation did not succeed."""


def cache_root() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "realgar"


def log(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def run(*command: str | Path, cwd: Path | None = None, env: Mapping[str, str] | None = None) -> str:
    """Run a command and return its standard output."""
    try:
        done = subprocess.run(
            command, check=False, cwd=cwd, env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace",
        )
    except FileNotFoundError as error:
        raise Failure(f"{command[0]} is needed but not installed") from error
    if done.returncode:
        output = (done.stderr + done.stdout).strip()[:4000]
        raise Failure(f"{Path(command[0]).name} exited with {done.returncode}: {output}")
    return done.stdout


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Exclude other processes, and other threads, that lock the same path."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as handle:
        fcntl.flock(handle, fcntl.LOCK_EX)
        yield
