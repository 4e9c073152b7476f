import io
import stat
import tarfile
import unicodedata
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hearts_referee.archive import ArchiveLimits, pack_bot, unpack_bot
from hearts_referee.errors import InputError, UnusableBotError
from hearts_referee.program import find_bot
from hearts_referee.snapshot import content_hash

BINARY = b"\xef\xbb\xbf\r\n\0weights"
FILES = {
    "bot.toml": b'name = "mine"\nrun = "./run.sh"\n',
    "run.sh": b"#!/bin/sh\nexec python bot.py\n",
    "bot.py": b"print('hi')\n",
    "my données/weights.bin": BINARY,
}


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, content in files.items():
            info = name if isinstance(name, tarfile.TarInfo) else tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return data.getvalue()


def special(name, kind, target=""):
    info = tarfile.TarInfo(name)
    info.type, info.linkname = kind, target
    return info


def zip_link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


def renamed(change):
    return {change(name): content for name, content in FILES.items()}


def retyped(change):
    return {name: text if text == BINARY else change(text) for name, text in FILES.items()}


def unpack(folder, data, name="mine.zip", **limits):
    place = folder / str(len(list(folder.iterdir())))
    place.mkdir()
    (place / "upload").write_bytes(data)
    try:
        return unpack_bot(place / "upload", name, place / "bot", ArchiveLimits(**limits))
    except UnusableBotError:
        assert [path.name for path in place.iterdir()] == ["upload"]
        raise


FORMS = {
    "tar": tarred(renamed("./{}".format)),
    "wrapping folder": zipped(renamed("My Bot (2)/final/{}".format)),
    "macOS": zipped(renamed("m/{}".format) | {"__MACOSX/m/._bot.toml": b"x", "m/.DS_Store": b"x"}),
    "split accents": zipped(renamed(lambda name: unicodedata.normalize("NFD", name))),
    "backslashes": zipped(renamed(lambda name: f"mine/{name}".replace("/", "\\"))),
    "CRLF": zipped(retyped(lambda text: text.replace(b"\n", b"\r\n"))),
    "byte-order mark": zipped(retyped(lambda text: b"\xef\xbb\xbf" + text)),
    "clutter": zipped(FILES | {"venv/pyvenv.cfg": b"", "venv/a.py": b"", ".git/HEAD": b""}),
    "zip in a zip": zipped({"mine.zip": zipped(FILES)}),
}


@pytest.mark.parametrize("form", FORMS)
def test_archives_as_people_make_them_give_the_same_bot(tmp_path, form):
    plain, other = unpack(tmp_path, zipped(FILES)), unpack(tmp_path, FORMS[form])
    assert content_hash(other.folder) == content_hash(plain.folder)
    assert (other.name, other.run) == ("mine", "./run.sh")
    assert (other.folder / "run.sh").stat().st_mode & stat.S_IXUSR
    assert (other.folder / "my données" / "weights.bin").read_bytes() == BINARY


def test_a_lone_python_file_needs_no_manifest(tmp_path):
    source = b"serve(Mine)\n"
    alone = unpack(tmp_path, source, "Zoë bot.py")
    packed = unpack(tmp_path, zipped({"x/Zoë bot.py": source}))
    assert (alone.name, content_hash(alone.folder)) == ("Zoë bot", content_hash(packed.folder))


def test_a_script_renamed_to_txt_is_the_bot_unless_there_is_another(tmp_path):
    source = b"serve(Mine)\n"
    plain, renamed = unpack(tmp_path, source, "gus.py"), unpack(tmp_path, source, "gus.py.txt")
    assert content_hash(renamed.folder) == content_hash(plain.folder)
    beside = unpack(tmp_path, zipped({"gus.py": source, "old.py.txt": source}))
    assert (beside.folder / "old.py.txt").exists()


def test_packing_and_unpacking_keeps_the_version(tmp_path):
    program = unpack(tmp_path, zipped(FILES))
    pack_bot(program, tmp_path / "packed.zip")
    again = unpack(tmp_path, (tmp_path / "packed.zip").read_bytes())
    assert content_hash(again.folder) == content_hash(program.folder)


REFUSED = {
    "dots": (zipped(FILES | {"../escaped": b""}), "leads outside"),
    "backslash dots": (zipped(FILES | {"a\\..\\..\\escaped": b""}), "leads outside"),
    "dots in litter": (zipped(FILES | {"__MACOSX/../escaped": b""}), "leads outside"),
    "absolute": (tarred(FILES | {"/nonesuch/escaped": b""}), "leads outside"),
    "link": (tarred(FILES | {special("l", tarfile.SYMTYPE, "../upload"): b""}), "leads outside"),
    "hard link": (tarred(FILES | {special("l", tarfile.LNKTYPE, "../upload"): b""}), "outside"),
    "zip link": (zipped(FILES | {zip_link("l"): b"/nonesuch"}), "leads outside"),
    "pipe": (tarred(FILES | {special("p", tarfile.FIFOTYPE): b""}), "device or a pipe"),
    "case": (zipped(FILES | {"BOT.PY": b"other"}), "differ only in case"),
    "two bots": (zipped(renamed("a/{}".format) | renamed("b/{}".format)), "more than one bot"),
    "no bot": (zipped({"essay.pdf": b""}), "no bot.toml and no .py"),
    "cut short": (zipped(FILES)[:-30], "damaged or cut short"),
    "rar": (b"Rar!\x1a\x07", "RAR archive"),
    "empty": (b"", "is empty"),
    "packed": (bytes(60_000), "0.05 MB packed"),
    "unpacked zip": (zipped(FILES | {"big": bytes(2 * 10**6)}), "1 MB unpacked"),
    "unpacked tar": (tarred(FILES | {"big": bytes(2 * 10**6)}), "1 MB unpacked"),
    "files": (zipped(FILES | {f"{n}": b"" for n in range(60)}), "50 files"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_bad_archive_is_refused_with_the_cause_and_leaves_nothing(tmp_path, case):
    data, cause = REFUSED[case]
    with pytest.raises(UnusableBotError, match=cause) as refusal:
        unpack(tmp_path, data, packed_bytes=50_000, unpacked_bytes=10**6, files=50)
    assert str(tmp_path) not in str(refusal.value)
    assert not list(tmp_path.rglob("escaped"))


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from([zipped(FILES), FORMS["tar"]]), st.integers(0, 999), st.integers(1, 255))
def test_a_damaged_archive_gives_a_bot_or_a_message(tmp_path, data, place, flip):
    damaged = bytearray(data)
    damaged[place % len(data)] ^= flip
    try:
        program = unpack(tmp_path, bytes(damaged))
    except UnusableBotError as error:
        program = error
    assert isinstance(program, UnusableBotError) or program.name in ("mine", "bot")


def test_an_archive_runs_only_with_the_sandbox_or_trust(tmp_path):
    (tmp_path / "mine.zip").write_bytes(zipped(FILES))
    with pytest.raises(InputError, match=r"--sandbox.*--trust"):
        find_bot(str(tmp_path / "mine.zip"))
    assert find_bot(str(tmp_path / "mine.zip"), sandbox=True).sandbox
    assert find_bot(str(tmp_path / "mine.zip"), trust=True).name == "mine"
