import csv
import io
import shutil
import zipfile

import pytest

from hearts_ladder.course_export import find_hand_ins
from support import hearts, needs_sandbox, write_bot

STAMP = "attempt_2030-01-0{}-10-00-00"
EXPORT = {
    "alice.py": "",
    "bob.tar.gz": "",
    "twice.py": "",
    "twice.zip": "",
    "Cara Díaz_4411_assignsubmission_file_/bot.py": "",
    "doejo_LATE_71_9001_bot-2.py": "",
    "roeri_72_9002_bot.py": "",
    "roeri_72_9003_cards-1.py": "",
    f"Task 1_kim_{STAMP.format(1)}_old.py": "",
    f"Task 1_kim_{STAMP.format(2)}_new.py": "",
    f"Task 1_kim_{STAMP.format(2)}.txt": "",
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
        "twice.py": ["twice.py"],
        "twice.zip": ["twice.zip"],
        "Cara Díaz_4411": ["bot.py"],
        "doejo_LATE_71_9001_bot-2": ["bot.py"],
        "roeri_72": ["bot.py", "cards.py"],
        "kim": ["new.py", "receipt.txt"],
    }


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
