"""What tests in every folder share."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import psutil
import pytest

from hearts_referee.errors import HostError
from hearts_referee.sandbox import require_sandbox

ROOT = Path(__file__).resolve().parents[1]
HEARTS = str(Path(sys.executable).with_name("hearts"))

LOWEST = """
import os, sys, time
from pathlib import Path
from hearts_sdk import *

class Lowest(Bot):
    def pass_cards(self, view):
        return view.legal[-3:]

    def play(self, view):
        return view.legal[0]
"""


def unavailable(what):
    """Skip on a machine that lacks something. CI installs everything, so there it is a failure."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def needs(tool):
    return shutil.which(tool) or unavailable(tool)


def needs_sandbox():
    try:
        require_sandbox()
    except HostError as error:
        unavailable(f"the sandbox: {error}")


def write_bot(folder, name, source="class Mine(Lowest): pass"):
    """A one-file bot. `source` defines `Mine`, and may build on `Lowest`."""
    path = Path(folder) / f"{name}.py"
    path.write_text(f"{LOWEST}\n{textwrap.dedent(source)}\nserve(Mine)\n", encoding="utf-8")
    return path


def hearts(*arguments, code=0, timeout=180, **options):
    """Run the real command, and check its exit code and that no traceback of ours shows."""
    done = subprocess.run(
        [HEARTS, *map(str, arguments)], capture_output=True, text=True, timeout=timeout, **options
    )
    assert done.returncode == code, done.stdout + done.stderr
    assert "hearts_cli/" not in done.stderr, done.stderr
    return done


def hearts_json(*arguments, **options):
    return json.loads(hearts(*arguments, "--json", **options).stdout)


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
