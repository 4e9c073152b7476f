import pytest

from hearts_referee.build import built
from hearts_referee.errors import UnusableBotError
from hearts_referee.program import find_bot, read_program
from hearts_referee.snapshot import content_hash, take_snapshot

MANIFEST = 'name = "mine"\nrun = "python bot.py"\n'


def make(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_a_snapshot_leaves_out_clutter_secrets_and_what_git_ignores(tmp_path):
    kept = {"bot.toml": MANIFEST, "bot.py": "", "a/keep.log": ""}
    clutter = [".env", ".env.local", "__pycache__/a.pyc", "e/pyvenv.cfg", "e/x", "a/b.log", "x.tmp"]
    make(tmp_path, {".git/HEAD": "", ".gitignore": "*.tmp"})
    folder = make(tmp_path / "bot", kept | {".gitignore": "*.log\n!keep.log"})
    version = take_snapshot(read_program(folder), tmp_path / "store")
    make(folder, dict.fromkeys(clutter, "x"))
    assert take_snapshot(read_program(folder), tmp_path / "store") == version
    copy = tmp_path / "store" / version
    assert {str(p.relative_to(copy)) for p in copy.rglob("*") if p.is_file()} == set(kept)
    make(tmp_path, {".gitignore": "*.py"})  # the repository that a store lies in has no say
    assert content_hash(copy) == version
    make(tmp_path, {".gitignore": "*.tmp", "bot/bot.py": "edited"})
    assert take_snapshot(read_program(folder), tmp_path / "store") != version


def test_a_lone_file_is_taken_alone_and_keeps_its_name(tmp_path):
    make(tmp_path, {"Zoë's $bot.py": "pass", "neighbour.py": ""})
    version = take_snapshot(find_bot(str(tmp_path / "Zoë's $bot.py")), tmp_path / "store")
    copy = tmp_path / "store" / version
    assert {path.name for path in copy.iterdir()} == {"Zoë's $bot.py", "bot.toml"}
    assert read_program(copy).name == "Zoë's $bot"


def test_a_link_that_leads_outside_is_refused(tmp_path):
    folder = make(tmp_path / "bot", {"bot.toml": MANIFEST})
    (folder / "link").symlink_to(make(tmp_path, {"private": ""}) / "private")
    with pytest.raises(UnusableBotError, match="link"):
        take_snapshot(read_program(folder), tmp_path / "store")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('name = "a"', 'needs a line run = "..."'),
        ("name = a", "not valid TOML.*line 1"),
        (MANIFEST + 'biuld = "make"', "'biuld' is not a key"),
        ('name = "a"\nrun = ["a"]', "run must be text"),
        ('name = "\\u001b[2J"\nrun = "a"', "printable"),
        (MANIFEST + 'protocol = "http"', '"grpc" or "stdio"'),
        ("#" * 100_000, "over the limit"),
    ],
    ids=range(7),
)
def test_a_broken_manifest_is_explained(tmp_path, text, complaint):
    with pytest.raises(UnusableBotError, match=f"bot.toml.*{complaint}"):
        find_bot(str(make(tmp_path, {"bot.toml": text})))


def test_a_manifest_saved_by_notepad_is_read(tmp_path):
    (tmp_path / "bot.toml").write_bytes(MANIFEST.replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_program(tmp_path).run == "python bot.py"


def test_a_build_runs_once_for_each_version_and_leaves_the_source_alone(tmp_path):
    manifest = f'{MANIFEST}build = "cp bot.py made; echo >> {tmp_path}/count"'
    folder = make(tmp_path / "bot", {"bot.toml": manifest})
    for source, builds in ("one", 1), ("one", 1), ("two", 2):
        program = built(read_program(make(folder, {"bot.py": source})))
        assert (program.folder / "made").read_text() == source
        assert len((tmp_path / "count").read_text()) == builds
    assert not (folder / "made").exists()


def test_a_missing_toolchain_is_named(tmp_path):
    make(tmp_path, {"bot.toml": f'{MANIFEST}build = "nonesuch-cc bot.c"'})
    with pytest.raises(UnusableBotError, match="needs `nonesuch-cc`"):
        built(read_program(tmp_path))
