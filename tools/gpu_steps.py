"""Shares gpu-check's time among its steps, runs each, and says what came of it."""

import contextlib
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from gpu_judges import Judge, Output

# A step that has no new result for this long hangs. PyTorch's first import can take most of it.
HANG_SECONDS = 75
POLLING_SECONDS = 0.05
SECONDS_TO_DIE = 2
GOOD_STATUSES = ("passed", "cut short", "skipped")

Command = Sequence[object]


@dataclass
class Step:
    name: str
    share: float  # the seconds that are kept for it
    commands: list[Command]  # the first that fails ends the step
    judge: Judge
    variables: dict[str, str] = field(default_factory=dict)
    obstacle: str = ""  # why it cannot run here

    def __post_init__(self) -> None:
        if not self.obstacle and not shutil.which(program := str(self.commands[0][0])):
            self.obstacle = f"{Path(program).name} is missing"

    def script(self) -> str:
        *others, last = (shlex.join(map(str, command)) for command in self.commands)
        return " && ".join([*others, f"exec {last}"])


@dataclass(frozen=True)
class Limits:
    """In seconds from the step's start."""

    deadline: float  # after which its next result is its last
    end: float  # of the whole run
    silence: float  # without a new result, which makes it a hang


@dataclass
class Outcome:
    name: str
    status: str  # passed, cut short, skipped, failed or timed out
    note: str
    seconds: float = 0
    data: Any = None
    log: str = ""


def allowance(share: float, later_shares: float, seconds_left: float) -> float:
    """All that later steps do not need, since earlier ones are worth more. All bear a shortage."""
    return max(seconds_left - later_shares, seconds_left * share / (share + later_shares))


def _text_of(file: IO[bytes]) -> str:
    """Does not move the file's position, which the step shares."""
    return os.pread(file.fileno(), os.fstat(file.fileno()).st_size, 0).decode(errors="replace")


def _watch(process: subprocess.Popen[bytes], step: Step, limits: Limits, out: IO[bytes]) -> bool:
    """Returns when the step has ended or is to be stopped: True if it hangs."""
    start = time.monotonic()
    results, latest = 0, 0.0
    while True:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(POLLING_SECONDS)
            return False
        now = time.monotonic() - start
        if (count := step.judge.count(_text_of(out))) > results:
            results, latest = count, now
            if now >= limits.deadline:
                return False
        if now - latest >= limits.silence:
            return True
        if now >= limits.end:
            return now - latest >= step.share


def _execute(step: Step, limits: Limits) -> tuple[Output, bool]:
    """Also whether it hung. Files, unlike pipes, cannot be held open by a stuck child."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        process = subprocess.Popen(
            ["/bin/sh", "-c", step.script()],
            env=os.environ | step.variables,
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            start_new_session=True,
        )
        try:
            hangs = _watch(process, step, limits, out)
        finally:
            if (status := process.poll()) is None:
                os.killpg(process.pid, signal.SIGKILL)
                # Not for long, since a process that is stuck in a driver may never end.
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(SECONDS_TO_DIE)
        return Output(status, _text_of(out), _text_of(err)), hangs and status is None


def run(step: Step, limits: Limits) -> Outcome:
    if step.obstacle or limits.end <= 0:
        return Outcome(step.name, "skipped", step.obstacle or "no time was left")
    start = time.monotonic()
    try:
        output, hangs = _execute(step, limits)
    except OSError as error:
        return Outcome(step.name, "failed", f"cannot start: {error}")
    status, note = step.judge.verdict(output)
    if output.status is None and status == "passed":
        if hangs:
            status, note = "timed out", f"it hangs after: {output.last_line()}"
        elif step.judge.count(output.out):
            status = "cut short"
        else:
            status, note = "skipped", "the time ran out before its first result"
    log = f"$ {step.script()}\n{output.out}{output.err}"
    outcome = Outcome(step.name, status, note, time.monotonic() - start, log=log)
    try:
        outcome.data = step.judge.data(output.out)
    except ValueError as error:
        if status in ("passed", "cut short"):
            outcome.status, outcome.note = "failed", f"printed no JSON: {error}"
    return outcome


def run_in_turn(steps: list[Step], seconds: float, silence: float) -> Iterator[Outcome]:
    end = time.monotonic() + seconds
    for index, step in enumerate(steps):
        left = end - time.monotonic()
        later = sum(other.share for other in steps[index + 1 :] if not other.obstacle)
        yield run(step, Limits(allowance(step.share, later, left), left, silence))
