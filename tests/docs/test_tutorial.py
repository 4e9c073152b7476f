"""Follows the docs as a reader would.

The tutorial takes most of a minute, so it runs only if CI is set, or REWRITE_TUTORIAL, which also
puts the new output in the page.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest

from support import HEARTS, ROOT, hearts

TUTORIAL = ROOT / "docs" / "tutorial.md"
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.M | re.S)


def steady(command, output):
    """Output without what depends on the machine's speed."""
    if command.startswith("hearts check"):
        output = re.sub(r"\d[\d,.]*", "0", output)  # it asks more of a quicker bot
    return re.sub(r"[\d.]+ [µm]?s\b", "TIME", output).split()


in_ci_only = pytest.mark.skipif(
    not {"CI", "REWRITE_TUTORIAL"} & set(os.environ), reason="slow: set CI=1"
)


@in_ci_only
def test_every_command_of_the_tutorial_prints_what_it_shows(tmp_path):
    path = f"{Path(HEARTS).parent}{os.pathsep}{os.environ['PATH']}"
    rewriting, commands = os.environ.get("REWRITE_TUTORIAL"), []

    def follow(block):
        language, file, text = block.groups()
        if language != "console":
            (tmp_path / file).write_text(text, encoding="utf-8")
            return block[0]
        command, _, shown = text.removeprefix("$ ").partition("\n")
        done = subprocess.run(
            command,
            shell=True,
            cwd=tmp_path,
            env=os.environ | {"PATH": path},
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        assert rewriting or steady(command, done.stdout) == steady(command, shown), done.stdout
        commands.append((command, done.stdout))
        return f"```console\n$ {command}\n{done.stdout}```"

    rewritten = BLOCK.sub(follow, TUTORIAL.read_text(encoding="utf-8"))
    assert commands[0][0].startswith("hearts new")
    assert "is better than" in commands[-1][1]
    if rewriting:
        TUTORIAL.write_text(rewritten, encoding="utf-8")


def test_the_examples_in_the_sdk_reference_run():
    blocks = BLOCK.findall((ROOT / "docs" / "sdk.md").read_text(encoding="utf-8"))
    names = {"__name__": "example"}
    # The last example compiles for seconds, which the sampler's own tests do already.
    for _, _, code in blocks[:-1]:
        exec(code, names)
    assert {"Lowest", "AllLowest", "view", "LookAhead"} <= set(names)


@in_ci_only
def test_the_readmes_bot_plays_as_it_shows(tmp_path):
    code, session = BLOCK.findall((ROOT / "README.md").read_text(encoding="utf-8"))[:2]
    (tmp_path / "lowest.py").write_text(code[2])
    _, command, shown = session[2].split("\n", 2)
    printed = hearts(*command.split()[2:], cwd=tmp_path).stdout
    assert steady(command, printed) == steady(command, shown)
