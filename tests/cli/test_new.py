"""From `hearts new` to a match, outside the checkout, in every language."""

import json
import re

from hearts_referee.starter import LANGUAGES
from support import ROOT, hearts, hearts_json, needs
from toolchains import needs_toolchain


def test_all_five_starters_pass_check_and_play_one_another(tmp_path):
    needs_toolchain(*LANGUAGES)
    bots = [f"my {language}" for language in LANGUAGES]
    for bot, language in zip(bots, LANGUAGES, strict=True):
        made = hearts("new", bot, "--lang", language, cwd=tmp_path)
        assert made.stdout.endswith(f"  hearts match '{bot}'\n")
        hearts("check", bot, cwd=tmp_path)

    games = []
    for absent in bots[0], bots[2], bots[4]:  # three tables seat every pair
        table, record = [bot for bot in bots if bot != absent], tmp_path / f"{absent}.jsonl"
        result = hearts_json(
            "match", *table, "--games", 1, "--seed", 1, "--record", record, cwd=tmp_path
        )
        assert [(bot["name"], bot["faults"]) for bot in result["bots"]] == [(b, 0) for b in table]
        games.append(json.loads(record.read_text())["hands"])
    # They share one strategy, so who sits where changes no card and no note.
    assert games[0] == games[1] == games[2]
    assert "cannot follow suit" in json.dumps(games[0])

    assert "already has" in hearts("new", bots[0], code=2, cwd=tmp_path).stderr


def test_the_manuals_stdio_bot_plays_and_a_stray_print_is_named(tmp_path):
    needs("perl")
    page = (ROOT / "docs/languages.md").read_text()
    manifest, source = (
        re.search(rf"```{kind}\n(.*?)```", page, re.S)[1] for kind in ("toml", "perl")
    )
    chatty = source.replace(
        "    print ", '    print "hello\\n" if $view->{handNumber} == 2;\n    print '
    )
    for name, text in ("quiet", source), ("chatty", chatty):
        (tmp_path / name).mkdir()
        (tmp_path / name / "bot.toml").write_text(manifest.replace("camel", name))
        (tmp_path / name / "bot.pl").write_text(text)
    done = hearts("match", "quiet", "chatty", "--games", 1, "--seed", 1, cwd=tmp_path)
    assert "chatty failed with a stray print: 'hello'" in done.stdout + done.stderr
    assert "quiet failed" not in done.stdout + done.stderr
