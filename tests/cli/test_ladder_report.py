import codecs
import csv
import json

import pytest
from typer.testing import CliRunner

from hearts_cli.ladder import app
from hearts_referee.errors import InputError
from simulated_ladder import new_ladder, plan, play

NAMES = ["=1+1", 'a|b, "c"', "<b>*x*", "007"]


@pytest.fixture
def ladder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return new_ladder("ladder.db", NAMES)


def printed(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def test_names_stay_text_in_csv(ladder):
    play(ladder, plan(ladder, games=40))
    rows = list(csv.DictReader(printed("standings", "--format", "csv").splitlines()))
    assert {row["name"] for row in rows} == {"'=1+1", *NAMES[1:]}
    bots = json.loads(printed("standings", "--json"))["bots"]
    assert [float(row["rating"]) for row in rows] == [bot["rating"] for bot in bots]


@pytest.mark.parametrize("more", [[], ["--head-to-head"]])
def test_only_excel_gets_a_byte_order_mark(ladder, more):
    def run(style, db):
        return CliRunner().invoke(app, ["standings", "--format", style, "--db", db, *more])

    new_ladder("accents.db", ["Díaz", "陈伟"])
    plain, marked = run("csv", "accents.db"), run("excel", "accents.db")
    assert plain.stdout.startswith(("rank,", "name,"))
    assert marked.stdout_bytes == codecs.BOM_UTF8 + plain.stdout.encode()
    assert "--format excel" in plain.stderr
    assert marked.stderr == run("csv", "ladder.db").stderr == ""


def test_names_stay_text_in_markdown(ladder):
    text = printed("standings", "--format", "markdown")
    assert r"\<b\>\*x\*" in text
    assert "| 007 " in text
    assert {line.replace(r"\|", "").count("|") for line in text.splitlines()[:6]} == {10}


def test_head_to_head_shares_add_up(ladder):
    play(ladder, plan(ladder, games=40))
    text = printed("standings", "--head-to-head", "--format", "csv")
    header, *rows = csv.reader(text.splitlines())
    assert header[1:] == [row[0] for row in rows]
    assert rows[0][1] == ""
    assert float(rows[0][4]) + float(rows[3][1]) == pytest.approx(1)
    assert f"{float(rows[0][4]):.0%}" in printed("standings", "--head-to-head")


@pytest.mark.parametrize("style", ["table", "csv", "markdown"])
@pytest.mark.parametrize("more", [[], ["--head-to-head"]])
def test_no_games_and_no_bots_still_print(ladder, style, more):
    text = printed("standings", "--format", style, *more)
    assert "007" in text
    assert "nan" not in text
    new_ladder("empty.db")
    assert printed("standings", "--format", style, "--db", "empty.db", *more)


def test_a_retired_bot_leaves_the_standings_but_its_games_stay(ladder):
    play(ladder, plan(ladder))
    printed("retire", "007")
    after = json.loads(printed("standings", "--json"))
    assert (after["games"], len(after["bots"])) == (4, 3)
    with pytest.raises(InputError, match="No bot named '007' is playing"):
        printed("retire", "007")
