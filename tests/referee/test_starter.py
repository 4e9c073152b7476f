import re
import shlex
from pathlib import Path

import pytest

from hearts_referee.build import built
from hearts_referee.errors import InputError, UnusableBotError
from hearts_referee.program import find_bot, read_program
from hearts_referee.snapshot import bot_files
from hearts_referee.starter import LANGUAGES, create_starter
from support import needs


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_starter_is_a_whole_bot(tmp_path, language):
    starter = create_starter(tmp_path / "deep" / "mine", language)
    assert read_program(starter.folder).name == "mine"
    files = bot_files(starter.folder)
    made = {path for path in starter.folder.rglob("*") if path.is_file()}
    assert made - set(files) == {starter.folder / ".gitignore"}  # which no snapshot keeps
    assert {starter.source.name, "README.md", "bot.proto"} <= {f.name for f in files}


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        ("my bot", "my bot"),
        ('it\'s "$HOME" \\ `x`', 'it\'s "$HOME" \\ `x`'),
        ("Zoe\u0308 🂡", "Zoë 🂡"),
        ("two\nlines\x1b", "two lines\\x1b"),
        (" ", "bot"),
        ("x" * 100, "x" * 57 + "..."),
        ("-x", "-x"),
        ("~", "~"),
        ("greedy", "greedy"),
        ("host:80", "host:80"),
        ("bot.py", "bot.py"),
    ],
)
def test_any_folder_name_gives_a_bot_and_a_command_that_finds_it(
    tmp_path, monkeypatch, folder, name
):
    monkeypatch.chdir(tmp_path)
    [typed] = shlex.split(create_starter(Path(folder)).argument)
    assert not typed.startswith("-")
    program = find_bot(typed)
    assert (program.name, program.folder) == (name, tmp_path / folder)


def test_the_current_folder_keeps_its_own_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "README.md").write_text("mine")
    starter = create_starter(Path("."), "C++")
    assert (starter.name, starter.kept) == (tmp_path.name, (Path("README.md"),))
    assert (tmp_path / "README.md").read_text() == "mine"
    assert (tmp_path / "bot.cpp").exists()


@pytest.mark.parametrize("obstacle", ["bot/bot.go", "bot/bot.toml", "bot/hearts", "bot"])
def test_nothing_is_written_if_a_file_is_in_the_way(tmp_path, obstacle):
    (tmp_path / obstacle).parent.mkdir(exist_ok=True)
    (tmp_path / obstacle).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=re.escape(Path(obstacle).name)):
        create_starter(tmp_path / "bot", "go")
    assert contents(tmp_path) == before


def test_a_link_to_nowhere_is_not_written_through(tmp_path):
    (tmp_path / "bot.py").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(InputError, match=r"already has bot\.py"):
        create_starter(tmp_path)
    assert not (tmp_path / "elsewhere").exists()


def test_an_unknown_language_is_pointed_to_the_bridge(tmp_path):
    with pytest.raises(InputError, match=r"'rust'.*python, node, go, cpp, java.*stdio"):
        create_starter(tmp_path / "bot", "rust")
    assert not contents(tmp_path)


@pytest.mark.parametrize(
    ("language", "present", "missing"),
    [
        ("node", [], "node"),
        ("go", [], "go"),
        ("cpp", [], "make"),
        ("cpp", ["make", "g++", "c++"], "protoc"),
        ("java", [], "javac"),
    ],
)
def test_a_missing_toolchain_is_named(tmp_path, monkeypatch, language, present, missing):
    (tools := tmp_path / "bin").mkdir()
    for tool in "sh", *present:
        (tools / tool).symlink_to(needs(tool))
    monkeypatch.setenv("PATH", str(tools))
    folder = create_starter(tmp_path / "bare", language).folder
    with pytest.raises(UnusableBotError, match=f"needs `{missing}`"):
        built(read_program(folder))
