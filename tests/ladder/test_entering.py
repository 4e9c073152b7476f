import shutil

import pytest

from hearts_ladder import entries
from hearts_ladder.entering import enter, snapshot_bot, stored_program
from hearts_referee.errors import InputError
from hearts_referee.program import find_bot
from simulated_ladder import new_ladder


class Desk:
    def __init__(self, folder, waiting_room):
        self.folder, self.waiting_room = folder, waiting_room
        self.ladder = new_ladder(folder / "l.db")
        self.told = []

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        return path

    def enter(self, *bots):
        """The names and version numbers of those now playing."""
        named = [snapshot_bot(find_bot(str(bot)), self.waiting_room, self.ladder) for bot in bots]
        with self.ladder.writing() as connection:
            enter(connection, named, self.ladder.files, 0, self.told.append)
            self.playing = entries.active_versions(connection)
        return {version.name: version.number for version in self.playing}


@pytest.fixture
def desk(tmp_path, tmp_path_factory):
    return Desk(tmp_path, tmp_path_factory.mktemp("waiting"))


def test_an_edit_is_a_new_version_and_undoing_it_brings_back_the_old(desk):
    assert desk.enter(desk.write("me.py", "1")) == {"me": 1}
    assert desk.enter(desk.write("me.py", "2")) == {"me": 2}
    assert desk.told == ["me has changed: version 2 replaces version 1 in the standings."]
    assert desk.enter(desk.write("me.py", "1")) == {"me": 1}


def test_namesakes_are_told_apart_and_keep_their_names(desk):
    ann, ben = desk.write("ann/bot.py", "1"), desk.write("ben/bot.py", "2")
    assert desk.enter(ben, ann) == {"bot": 1, "bot #2": 1}
    assert desk.told == [f"Another bot is named bot, so {ben} plays as bot #2."]
    assert desk.enter(desk.write("ben/bot.py", "3")) == {"bot": 1, "bot #2": 2}


def test_a_namesake_of_the_house_bot_is_not_the_anchor(desk):
    desk.enter(desk.write("heuristic.py", "1"), "heuristic")
    assert [(v.name, v.source == entries.HOUSE_SOURCE) for v in desk.playing] == [
        ("heuristic", True),
        ("heuristic #2", False),
    ]


def test_the_same_bot_twice_is_entered_once(desk):
    ann, ben = desk.write("ann/bot.py", "1"), desk.write("ben/bot.py", "1")
    assert desk.enter(ann, ann, ben, "random", "random") == {"bot": 1, "random": 1}
    assert desk.told == [f"{ben} has the same files as bot, so they play as one bot."]
    assert desk.enter(ben, desk.write("ann/bot.py", "2")) == {"bot": 2, "random": 1, "bot #2": 1}


def test_a_bot_that_moved_is_the_same_bot(desk):
    desk.enter(desk.write("old/me.py", "1"))
    (desk.folder / "old").rename(desk.folder / "new")
    assert desk.enter(desk.folder / "new/me.py") == {"me": 1}
    assert desk.enter(desk.write("new/me.py", "2")) == {"me": 2}


def test_a_ladder_inside_its_bots_folder_is_no_part_of_the_bot(desk):
    desk.write("bot.toml", 'name = "me"\nrun = "python bot.py"')
    assert desk.enter(desk.folder) == desk.enter(desk.folder) == {"me": 1}
    kept = stored_program(desk.ladder.files, desk.playing[0]).folder
    assert [path.name for path in kept.iterdir()] == ["bot.toml"]


def test_lost_files_are_named_and_come_back_with_the_bot(desk):
    desk.enter("random")
    shutil.rmtree(desk.ladder.files)
    with pytest.raises(InputError, match="files of random are missing"):
        stored_program(desk.ladder.files, desk.playing[0])
    assert desk.enter("random") == {"random": 1}
    assert stored_program(desk.ladder.files, desk.playing[0]).name == "random"
