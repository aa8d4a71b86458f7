"""Run code in a worker process, in a scratch folder, under limits. This is not a sandbox."""

import contextlib
import json
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, NamedTuple

import psutil

TIMEOUT, DIED = "timeout", "kernel died"


@dataclass(frozen=True)
class Limits:
    cell_seconds: float = 20
    memory_megabytes: int = 2000
    file_megabytes: int = 50
    output_characters: int = 5000
    cancelled: threading.Event = field(default_factory=threading.Event)

    @property
    def submission_seconds(self) -> float:
        return 120 + 15 * self.cell_seconds


class Outcome(NamedTuple):
    error: str = ""
    message: str = ""
    printed: str = ""
    value: str | None = None


class Stopped(Exception):
    """The worker is of no further use. The arguments are TIMEOUT or DIED, and the reason."""


class Session:
    def __init__(self, process: psutil.Popen, limits: Limits) -> None:
        self._process, self._limits = process, limits
        self._replies: queue.Queue[bytes] = queue.Queue(maxsize=1)
        threading.Thread(target=self._listen, args=[process.stdout], daemon=True).start()

    def _listen(self, stream: IO[bytes]) -> None:
        with stream, contextlib.suppress(queue.Full):
            while line := stream.readline(1_000_000):
                self._replies.put_nowait(line)

    def _check_health(self, deadline: float) -> None:
        if self._limits.cancelled.is_set():
            raise KeyboardInterrupt
        if self._process.poll() is not None:
            raise Stopped(DIED, f"Python stopped with exit code {self._process.returncode}")
        if time.monotonic() > deadline:
            raise Stopped(TIMEOUT, f"it ran for over {self._limits.cell_seconds:g} s")
        with contextlib.suppress(psutil.Error):
            family = [self._process, *self._process.children(recursive=True)]
            if sum(p.memory_info().rss for p in family) > self._limits.memory_megabytes * 10**6:
                raise Stopped(DIED, f"it used over {self._limits.memory_megabytes} MB of memory")

    def run(self, code: str, names: list[str] | None = None, seconds: float = 0) -> Outcome:
        """Run a student's cell or, given the names that it may see, a test."""
        deadline = time.monotonic() + (seconds or self._limits.cell_seconds)
        try:
            self._process.stdin.write(json.dumps({"code": code, "names": names}).encode() + b"\n")
            self._process.stdin.flush()
            while True:
                with contextlib.suppress(queue.Empty):
                    return Outcome(**json.loads(self._replies.get(timeout=0.2)))
                self._check_health(deadline)
        except (OSError, ValueError, TypeError):
            raise Stopped(DIED, "Python stopped answering") from None


def _kill(process: psutil.Popen) -> None:
    with contextlib.suppress(psutil.Error):
        for member in [*process.children(recursive=True), process]:
            with contextlib.suppress(psutil.Error):
                member.kill()
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    with contextlib.suppress(OSError):
        process.stdin.close()
    process.wait()


@contextlib.contextmanager
def start_session(limits: Limits) -> Iterator[Session]:
    sizes = [
        limits.memory_megabytes * 10**6,
        limits.file_megabytes * 10**6,
        limits.output_characters,
    ]
    with tempfile.TemporaryDirectory(prefix="grading-", ignore_cleanup_errors=True) as scratch:
        environment = (
            dict(os.environ, MPLBACKEND="Agg")
            | dict.fromkeys(["TMPDIR", "TEMP", "TMP", "IPYTHONDIR"], scratch)
            | dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
        )
        process = psutil.Popen(
            [sys.executable, "-P", Path(__file__).with_name("worker.py"), *map(str, sizes)],
            cwd=scratch,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            yield Session(process, limits)
        finally:
            _kill(process)
