"""Runs one step of gpu-check under its time limit, and says what came of it."""

import contextlib
import json
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

EXIT_SKIPPED = 77

# A step's status and a line about it.
Verdict = tuple[str, str]


@dataclass
class Output:
    status: int
    out: str
    err: str

    def last_line(self) -> str:
        return (self.err.strip() or self.out.strip() or "no output").splitlines()[-1]


def by_exit_status(output: Output) -> Verdict:
    if output.status == 0:
        return "passed", ""
    if output.status == EXIT_SKIPPED:
        return "skipped", output.last_line().removeprefix("skipped: ")
    if output.status < 0:
        return "failed", f"ended by {signal.strsignal(-output.status)}"
    return "failed", f"exit status {output.status}: {output.last_line()}"


@dataclass
class Step:
    name: str
    limit: float  # in seconds
    command: list[str | Path]
    variables: dict[str, str] = field(default_factory=dict)
    judge: Callable[[Output], Verdict] = by_exit_status
    obstacle: str = ""  # why it cannot run here
    prints_json: bool = False


@dataclass
class Outcome:
    name: str
    status: str  # passed, failed, timed out or skipped
    note: str
    seconds: float = 0
    data: Any = None
    log: str = ""


def execute(step: Step) -> tuple[Output, bool]:
    """Also whether it ended in time. Files, unlike pipes, cannot be held open by a stuck child."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        process = subprocess.Popen(
            step.command,
            env=os.environ | step.variables,
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            start_new_session=True,
        )
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(step.limit)
        finally:
            status = process.poll()
            if status is None:
                # Not waited for, since a process that is stuck in a driver may never end.
                os.killpg(process.pid, signal.SIGKILL)
        out.seek(0)
        err.seek(0)
        texts = (stream.read().decode(errors="replace") for stream in (out, err))
        return Output(status or 0, *texts), status is not None


def run(step: Step) -> Outcome:
    program = Path(step.command[0])
    if step.obstacle or not shutil.which(program):
        return Outcome(step.name, "skipped", step.obstacle or f"{program.name} is missing")
    start = time.monotonic()
    try:
        output, in_time = execute(step)
    except OSError as error:
        return Outcome(step.name, "failed", f"cannot start: {error}")
    status, note = step.judge(output) if in_time else ("timed out", f"after: {output.last_line()}")
    log = f"$ {shlex.join(map(str, step.command))}\n{output.out}{output.err}"
    outcome = Outcome(step.name, status, note, time.monotonic() - start, log=log)
    if step.prints_json and status == "passed":
        try:
            outcome.data = json.loads(output.out)
        except json.JSONDecodeError as error:
            outcome.status, outcome.note = "failed", f"printed no JSON: {error}"
    return outcome
