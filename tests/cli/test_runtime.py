import zipfile

import pytest

from hearts_referee.build import BuildError, build_log, built
from hearts_referee.limits import Limits
from sandboxed import bot_that_builds
from support import hearts, hearts_json, needs_sandbox


def write_wheel(folder):
    path = folder / "tiny_deck-1.2-py3-none-any.whl"
    facts = "tiny_deck-1.2.dist-info"
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr("tiny_deck.py", "CARDS = 52")
        wheel.writestr(
            f"{facts}/METADATA", "Metadata-Version: 2.1\nName: tiny-deck\nVersion: 1.2\n"
        )
        wheel.writestr(f"{facts}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{facts}/RECORD", "")
    return path


def test_the_host_adds_and_removes_packages_and_toolchains(tmp_path, monkeypatch):
    needs_sandbox()
    monkeypatch.setenv("HEARTS_RUNTIME", str(tmp_path / "runtime"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    tool = tmp_path / "deckc-1" / "bin" / "deckc"
    tool.parent.mkdir(parents=True)
    tool.write_text("#!/bin/sh\necho compiled")
    tool.chmod(0o755)
    hearts("runtime", "add", "--toolchain", tool.parents[1])
    hearts("runtime", "add", write_wheel(tmp_path))
    refusal = hearts("runtime", "add", tmp_path / "gone-1-py3-none-any.whl", code=2)
    assert "Nothing was changed" in refusal.stderr

    listed = hearts_json("runtime", "list")
    assert listed["python_packages"]["tiny-deck"] == "1.2"
    assert {"grpcio", "numpy", "numba"} < set(listed["python_packages"])
    assert "trio" not in listed["python_packages"]
    assert "Python" in listed["languages"]
    command = "deckc && python -c 'import numpy, tiny_deck; print(tiny_deck.CARDS)'"
    program = bot_that_builds(tmp_path / "bot", command, Limits())
    assert build_log(built(program)) == "compiled\n52\n"

    hearts("runtime", "remove", "Tiny_Deck")
    with pytest.raises(BuildError, match="No module named 'tiny_deck'"):
        built(program)
    assert "never added" in hearts("runtime", "remove", "tiny-deck", code=2).stderr
