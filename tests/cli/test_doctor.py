import json
import os

import pytest

from hearts_referee.errors import HostError
from hearts_referee.sandbox import cell, cgroup, mounts, require_sandbox, verdict
from support import hearts, needs_sandbox, write_bot


def test_doctor_passes_where_the_sandbox_works():
    needs_sandbox()
    report = json.loads(hearts("doctor", "--json").stdout)
    assert report["passed"]
    assert {"there is no network", "memory is capped"} < {c["name"] for c in report["checks"]}


def test_a_bubblewrap_that_cannot_start_is_explained_and_no_bot_runs(tmp_path):
    needs_sandbox()
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions for namespace'; exit 1")
    (tmp_path / "bwrap").chmod(0o755)
    broken = {"env": os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}}
    bot = write_bot(tmp_path, "bot", f"Path({str(tmp_path / 'ran')!r}).touch()")
    assert "did not start" in hearts("match", bot, "--sandbox", code=1, **broken).stderr
    assert not (tmp_path / "ran").exists()
    assert "FAILED  a sandbox starts" in hearts("doctor", code=1, **broken).stdout


def test_the_self_test_notices_guarantees_that_are_missing(tmp_path, monkeypatch):
    """Here only the self-test's own small probe is let out."""
    needs_sandbox()
    monkeypatch.setattr(verdict, "_file", lambda: tmp_path / "passes" / "this")
    plan, set_cap = mounts.plan, cgroup.Group._set

    def leaky_plan(*arguments):
        command, options = plan(*arguments)
        while "--size" in options:
            options[options.index("--size") : options.index("--size") + 2] = []
        return command, [option for option in options if option != "--unshare-net"]

    monkeypatch.setattr(mounts, "plan", leaky_plan)
    monkeypatch.setattr(cell, "compiled_filter", lambda: bytes.fromhex("060000000000ff7f"))
    monkeypatch.setattr(
        cgroup.Group,
        "_set",
        lambda group, name, value: name.startswith("cpu") and set_cap(group, name, value),
    )
    assert [check.name for check in verdict.examine(print) if not check.passed] == [
        "there is no network",
        "system calls are filtered",
        "scratch space is capped",
        "processes are capped",
        "memory is capped",
    ]
    with pytest.raises(HostError, match='"there is no network" failed'):
        require_sandbox()
