import csv
import io
import os
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from hearts_ladder import classroom, entries, round_robin
from hearts_ladder.course_export import find_hand_ins
from hearts_ladder.database import Database
from hearts_ladder.hosting.notices import published_standings
from hearts_referee.errors import UnusableBotError
from hearts_referee.workers import WorkerDiedError
from simulated_ladder import standings
from support import hearts, needs_sandbox, write_bot

STAMP = "attempt_2030-01-0{}-10-00-00"
EXPORT = {
    "alice.py": "",
    "bob.tar.gz": "",
    "gus.pdf": "",
    "gus.py.txt": "",
    "twice.py": "",
    "twice.zip": "",
    "Cara Díaz_4411_assignsubmission_file_/bot.py": "",
    "doejo_LATE_71_9001_bot-2.py": "",
    "roeri_72_9002_bot.py": "",
    "roeri_72_9003_cards-1.py": "",
    f"Task 1_kim_{STAMP.format(1)}_old.py": "",
    f"Task 1_kim_{STAMP.format(2)}_new.py": "",
    f"Task 1_kim_{STAMP.format(2)}.txt": "",
    "alice.pdf": "",
    "Cara Díaz_4411_assignsubmission_onlinetext_/onlinetext.html": "",
    "Eve Ng_4412_assignsubmission_file_bot.py": "",
    "Eve Ng_4412_assignsubmission_file_cards.py": "",
    "cs1_2030_01_ann.py": "",
    "cs1_2030_01_ben.py": "",
    "index.html": "",
    "grades.csv": "",
    ".DS_Store": "",
}


@pytest.mark.parametrize("as_zip", [False, True])
def test_each_student_is_found_however_the_course_system_names_files(tmp_path, as_zip):
    export = tmp_path / "outer" / "submissions"
    for name, text in EXPORT.items():
        (export / name).parent.mkdir(parents=True, exist_ok=True)
        (export / name).write_text(text)
    if as_zip:
        shutil.make_archive(tmp_path / "all", "zip", export.parent)
        export = tmp_path / "all.zip"
    found = {each.name: sorted(map(str, each.read())) for each in find_hand_ins(export, tmp_path)}
    assert found == {
        "alice": ["alice.py"],
        "bob": ["bob.tar.gz"],
        "gus": ["gus.py.txt"],
        "twice.py": ["twice.py"],
        "twice.zip": ["twice.zip"],
        "Cara Díaz_4411": ["bot.py"],
        "Eve Ng_4412": ["bot.py", "cards.py"],
        "cs1_2030_01_ann": ["cs1_2030_01_ann.py"],
        "cs1_2030_01_ben": ["cs1_2030_01_ben.py"],
        "doejo_LATE_71_9001_bot-2": ["bot.py"],
        "roeri_72": ["bot.py", "cards.py"],
        "kim": ["new.py", "receipt.txt"],
    }


@pytest.fixture
def enter(tmp_path, monkeypatch):
    """Enters a class of five whose bots all pass unseen. Gives those seated, and the reasons."""
    (export := tmp_path / "class").mkdir()
    for name in "ann", "ben", "cy", "di", "ed":
        (export / f"{name}.py").write_text(f"# {name}")
    monkeypatch.setattr(classroom, "_objection", lambda *_: "")
    monkeypatch.setattr(round_robin, "check_start", lambda *_: None)
    database = Database(tmp_path / "l.db")

    def enter(export=export):
        request = round_robin.Request(course_export=export, trust=True)
        with (
            ThreadPoolExecutor(1) as pool,
            round_robin.planned(database, request, pool, print) as plan,
        ):
            reasons = {row["name"]: row["reason"] for row in standings(database).get("refused", ())}
            return {program.name for program in plan.programs.values()}, reasons

    yield enter
    database.close()


def test_a_check_that_the_host_fails_is_tried_again_and_stops_nobody_else(enter, monkeypatch):
    deaths = {"ann.py": 1, "ben.py": 99}

    def objection(program, terms):
        for name in deaths:
            if name in program.run and deaths[name]:
                deaths[name] -= 1
                raise WorkerDiedError("A worker died.")
        return ""

    monkeypatch.setattr(classroom, "_objection", objection)
    seated, reasons = enter()
    assert seated == {"ann", "cy", "di", "ed"}
    assert "not checked" in reasons["ben"]
    deaths.clear()
    assert enter() == ({"ann", "ben", "cy", "di", "ed"}, {})


def test_a_student_whose_bot_no_longer_starts_sits_out_until_it_does(enter, monkeypatch):
    def start(program, *_):
        if program.name in ("ann", "ben"):
            raise UnusableBotError("It did not start.")

    enter()
    with monkeypatch.context() as patch:
        patch.setattr(round_robin, "check_start", start)
        seated, reasons = enter()
    assert seated == {"cy", "di", "ed", "heuristic"}
    assert reasons == dict.fromkeys(["ann", "ben"], "It did not start.")
    assert enter() == ({"ann", "ben", "cy", "di", "ed", "heuristic"}, {})


def test_rows_left_behind_by_renamed_files_are_pointed_out(enter, tmp_path, capsys):
    export = tmp_path / "class"
    (export / "fay.pdf").write_text("%PDF")
    enter()
    assert "still listed" not in capsys.readouterr().out
    (export / "fay.pdf").rename(export / "fay_fixed.py")
    (export / "ann.py").rename(export / "ann (1).py")
    enter()
    assert "still listed: ann, fay. `hearts ladder retire" in capsys.readouterr().out


def test_odd_files_are_one_students_trouble_and_the_rest_stay_private(enter, tmp_path, monkeypatch):
    export, outside = tmp_path / "class", tmp_path / "outside"
    (export / "fay_1_2_bot.py").write_text("")
    (export / ("fay_1_3_" + str(outside).replace("/", "\\"))).write_text("")
    (export / "handout.pdf").write_text("%PDF")
    monkeypatch.setattr(os, "access", lambda path, _: "ann.py" not in str(path))  # root reads all
    seated, reasons = enter()
    assert not outside.exists()
    assert "leads outside" in reasons["fay_1"]
    assert "permission denied" in reasons["ann"]
    assert seated == {"ben", "cy", "di", "ed"}
    database = Database(tmp_path / "l.db")
    assert database.files.stat().st_mode & 0o077 == 0
    with database.writing() as connection:
        entries.retire(connection, "handout")
    assert [row["name"] for row in standings(database)["refused"]] == ["ann", "fay_1"]
    with database.reading() as connection:
        assert "refused" not in published_standings(connection, 0)


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_a_bad_entry_in_a_class_zip_refuses_only_its_student(enter, tmp_path):
    with zipfile.ZipFile(export := tmp_path / "all.zip", "w") as archive:
        for name in "ann", "ben", "cy", "di", "dots", "twice", "rare", "locked", "torn", "long":
            archive.writestr(f"class/{name}/bot.py", f"# by {name}")
        archive.writestr("class/dots/../ann/bot.py", "# not by ann")
        archive.writestr("class/twice/bot.py", "# again")
        archive.writestr("class/rare/data", "", zipfile.ZIP_BZIP2)
        archive.writestr(f"class/long/{'x' * 300}", "")
        archive.getinfo("class/locked/bot.py").flag_bits |= 1
    export.write_bytes(export.read_bytes().replace(b"by torn", b"by t0rn"))
    seated, reasons = enter(export)
    assert seated == {"ann", "ben", "cy", "di"}
    causes = {
        "dots": "leads outside",
        "twice": "two different files",
        "rare": "rare compression",
        "locked": "encrypted",
        "torn": "damaged",
        "long": "too long",
    }
    assert reasons.keys() == causes.keys()
    assert all(cause in reasons[name] for name, cause in causes.items())
    kept = {path.read_text() for path in (tmp_path / "l.db.bots").rglob("bot.py")}
    assert kept == {f"# by {name}" for name in seated}


@pytest.mark.parametrize(("stray", "flags", "cause"), [("../x", 0, "outside"), ("x", 1, "encrypt")])
def test_a_flaw_that_is_no_one_students_refuses_the_class_zip(tmp_path, stray, flags, cause):
    with zipfile.ZipFile(export := tmp_path / "all.zip", "w") as archive:
        for name in "class/ann.py", "class/ben.py", stray:
            archive.writestr(name, "")
            archive.getinfo(name).flag_bits |= flags
    with pytest.raises(UnusableBotError, match=f"all.zip .*{cause}"):
        find_hand_ins(export, tmp_path)


def test_a_class_is_rated_with_a_row_for_everyone(tmp_path):
    needs_sandbox()
    (export := tmp_path / "class").mkdir()
    (tmp_path / "rules.toml").write_text("max_hands = 1")
    starter = write_bot(tmp_path, "mybot")
    for student in "ann", "=ben":
        with zipfile.ZipFile(export / f"{student}.zip", "w") as archive:
            archive.write(starter, "homework/mybot.py")
    (export / "cy.py").write_text("def oops(")
    (export / "di.pdf").write_text("%PDF")
    write_bot(export, "ed", "class Mine(Lowest):\n    def play(self, view): return 'ZZ'")
    command = "ladder", "run", "--from", export, "--db", tmp_path / "l.db", "--games", 1
    command += "--rules", tmp_path / "rules.toml", "--format", "csv"

    def rows(*options):
        table = csv.DictReader(io.StringIO(hearts(*command, *options).stdout))
        return {row["name"]: row for row in table}

    assert "--sandbox" in hearts(*command, code=2).stderr
    assert not (tmp_path / "l.db").exists()
    first = rows("--sandbox")
    assert {name for name, row in first.items() if row["rating"]} == {"ann", "'=ben", "heuristic"}
    assert "SyntaxError" in first["cy"]["reason"]
    assert "(cy.py, line 1)" in first["cy"]["reason"]
    assert "di.pdf" in first["di"]["reason"]
    assert "ZZ" in first["ed"]["reason"]

    write_bot(export, "cy")
    (export / "ed.py").unlink()
    (export / "ann.zip").write_text("not a zip")
    second = rows()  # the ladder remembers its sandbox
    assert (second["cy"]["games"], second["cy"]["reason"]) == ("1", "")
    assert second["ann"]["rating"]
    assert "earlier submission" in second["ann"]["reason"]


def test_a_ladder_of_strangers_without_a_sandbox_asks_for_trust_every_time(tmp_path):
    (export := tmp_path / "class").mkdir()
    (export / "only.txt").write_text("sorry")
    (tmp_path / "rules.toml").write_text("max_hands = 1")
    command = "ladder", "run", "--db", tmp_path / "l.db", "--games", 1
    command += "--rules", tmp_path / "rules.toml"
    assert "only: " in hearts(*command, "--from", export, "--trust").stdout
    with zipfile.ZipFile(tmp_path / "mine.zip", "w") as archive:
        archive.write(write_bot(tmp_path, "mine"), "mine.py")
    hearts(*command, tmp_path / "mine.zip", "--trust")
    assert "Add --trust" in hearts(*command, "--cycles", 2, code=2).stderr
