"""The shells' completion scripts, each in its own shell."""

import os
import pty
import select
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from cli_support import JETPEG, TIMEOUT, jetpeg

SCRIPTS = Path(__file__).parents[2] / "cli/completions"
# Each makes the shell complete with jetpeg's script. ($SCRIPTS holds them.)
SHELLS = {
    "bash": (["bash", "--norc"], "source $SCRIPTS/jetpeg.bash"),
    "zsh": (
        ["zsh", "-f"],
        "cp $SCRIPTS/jetpeg.zsh _jetpeg; fpath+=$PWD; autoload compinit; compinit -u -D",
    ),
}
CASES = [
    ("jetpeg thu", "jetpeg thumbnail"),
    ("jetpeg --vers", "jetpeg --version"),
    ("jetpeg decode --max-pi", "jetpeg decode --max-pixels"),
    ("jetpeg decode a.jpg --filter lanc", "jetpeg decode a.jpg --filter lanczos"),
    ("jetpeg decode --strict my_ph", "jetpeg decode --strict my_photo.jpg"),
    ("jetpeg decode a.jpg -o my_ph", "jetpeg decode a.jpg -o my_photo.jpg"),
    ("jetpeg run -- cat my_ph", "jetpeg run -- cat my_photo.jpg"),
]


@pytest.fixture
def environment():
    Path("my_photo.jpg").touch()
    path = f"{JETPEG.parent}:{os.environ['PATH']}"
    return os.environ | {"PATH": path, "SCRIPTS": str(SCRIPTS), "HOME": ".", "TERM": "dumb"}


def require(shell):
    if not shutil.which(shell):
        pytest.skip(f"no {shell}; `make test-release` installs it")


def test_every_command_and_flag_is_offered():
    def offered(*words):
        return [line.split("\t")[0] for line in jetpeg("--complete", *words).out.splitlines()]

    listed = jetpeg("--help").out.partition("Subcommands:\n")[2]
    assert offered("") == [line.split()[0] for line in listed.splitlines() if line[2:3].strip()]
    assert {"-o", "--output", "--quality"} <= set(offered("encode", "-"))
    assert offered("info", "--dump", "") == ["exif", "xmp", "icc"]
    assert (
        offered("info", "--", "-") == offered("nothing", "-") == offered("info", "INPUT", "") == []
    )


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_the_line(shell, environment):
    require(shell)
    command, setup = SHELLS[shell]
    # After the tab, Ctrl-A and the quotes turn the line into one that writes itself down.
    typed = "".join(f"{line}\t'\x01echo >>lines '\n" for line, _ in CASES)
    child, terminal = pty.fork()
    if child == 0:
        os.execvpe(
            shell, command, environment | {"EDITOR": "", "VISUAL": "", "INPUTRC": os.devnull}
        )
    os.write(terminal, f"{setup}; echo READY$?\n".encode())
    shown, deadline = b"", time.monotonic() + TIMEOUT
    for awaited, then in (b"READY0", typed + "echo DONE$?\n"), (b"DONE0", "exit\n"):
        while awaited not in shown:
            assert time.monotonic() < deadline, shown
            if select.select([terminal], [], [], 1)[0]:
                shown += os.read(terminal, 4096)
        os.write(terminal, then.encode())
    os.close(terminal)
    os.waitpid(child, 0)
    assert [line.strip() for line in Path("lines").read_text().splitlines()] == [
        completed for _, completed in CASES
    ]


@pytest.mark.parametrize(("line", "completed"), CASES)
def test_fish(line, completed, environment):
    require("fish")
    code = f"source $SCRIPTS/jetpeg.fish; complete --do-complete '{line}'"
    offers = subprocess.check_output(
        ["fish", "--no-config", "-c", code], env=environment, text=True
    )
    assert offers.split()[0] == completed.split()[-1]
