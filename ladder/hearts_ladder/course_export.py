"""Finds each student's files in what a course system exports."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

from hearts_referee.archive import LIMITS
from hearts_referee.archive_reader import Files, content_of, plain_path, read_archive, read_folder
from hearts_referee.errors import InputError
from hearts_referee.program import ARCHIVE_ENDINGS, MANIFEST, plain_name
from hearts_referee.snapshot import is_left_out

_WHOLE_CLASS = replace(
    LIMITS, packed_bytes=2 * 10**9, unpacked_bytes=5 * 10**9, files=200_000, seconds=600
)
# Each puts the student, and what they called the file, in the name of each file.
_CANVAS = re.compile(r"(?P<student>[^_ ]+)_(?:LATE_)?(?P<id>\d+)_(?P<upload>\d+)_(?P<file>.+)")
_BLACKBOARD = re.compile(
    r".+_(?P<student>[^_]+)_attempt_(?P<attempt>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)
_MOODLE = re.compile(r"(?P<student>.+_\d+)_assignsubmission_[a-z]+_(?P<file>.+)")
_MOODLE_ENDING = re.compile(r"_assignsubmission_\w*$")
_ENDING = re.compile(r"(\.py\.txt|(\.tar)?\.\w{1,6})$", re.IGNORECASE)
# The system's own lists, and the teacher's marks.
_NOT_HANDED_IN = re.compile(r"\..*|index\.html?|submission_metadata\.yml|.*\.(csv|xlsx)", re.I)

_Reader = Callable[[], Files]


@dataclass(frozen=True)
class HandIn:
    student: str
    """The same in the next export, where the file's name may not be."""
    name: str
    read: _Reader
    """Raises `UnusableBotError` if there is too much."""


def find_hand_ins(export: Path, scratch: Path, avoid: Collection[Path] = ()) -> list[HandIn]:
    """One for each student in a folder, or in one archive of it."""
    try:
        if export.is_file():
            entries = _archive_entries(read_archive(export, export.name, scratch, _WHOLE_CLASS))
        else:
            entries = _folder_entries(export, avoid)
        found = _by_student([each for each in entries if _is_handed_in(each[0])])
    except OSError as error:
        raise InputError(f"Cannot read {export}: {error.strerror}.") from None
    if not found:
        raise InputError(f"{export} holds no submissions.")
    return found


def _is_handed_in(name: str) -> bool:
    return not (is_left_out(name) or _NOT_HANDED_IN.fullmatch(name))


# An entry is a name at the top of the export, whether it is a folder, and its files.
_Entry = tuple[str, bool, _Reader]


def _folder_entries(export: Path, avoid: Collection[Path]) -> Iterator[_Entry]:
    if (export / MANIFEST).exists():
        raise InputError(f"{export} is one bot. --from takes a folder of submissions.")
    for path in sorted(export.resolve().iterdir()):
        name = plain_path(path.name)
        if path in avoid:
            continue
        if path.is_dir() and not path.is_symlink():
            yield name, True, partial(read_folder, path, name, LIMITS)
        else:
            yield name, False, {PurePosixPath(name): content_of(path)}.copy


def _archive_entries(files: Files) -> Iterator[_Entry]:
    inside: dict[str, Files] = defaultdict(dict)
    for path, content in sorted(files.items(), key=lambda item: item[0]):
        if len(path.parts) > 1:
            inside[path.parts[0]][PurePosixPath(*path.parts[1:])] = content
        else:
            yield path.name, False, {path: content}.copy
    folders = list(filter(_is_handed_in, inside))
    if len(folders) == 1 and not any(len(p.parts) == 1 and _is_handed_in(p.name) for p in files):
        yield from _archive_entries(inside[folders[0]])  # it only wraps the rest
    else:
        yield from ((name, True, inside[name].copy) for name in folders)


def _by_student(entries: list[_Entry]) -> list[HandIn]:
    plain: dict[str, list[_Entry]] = defaultdict(list)  # by stem
    # By student and attempt: each file's name in the export, its own name, and its reader.
    grouped: dict[str, dict[str, list[tuple[str, str, _Reader]]]] = defaultdict(dict)
    # Canvas numbers every file anew, so cs1_2030_01_ann.py and cs1_2030_01_bob.py are not its own.
    canvas = {name: parts for name, _, _ in entries if (parts := _CANVAS.fullmatch(name))}
    uploads = Counter(parts.group("student", "id", "upload") for parts in canvas.values())
    canvas = {n: p for n, p in canvas.items() if uploads[p.group("student", "id", "upload")] == 1}
    for name, is_folder, read in entries:
        parts = _BLACKBOARD.fullmatch(name) or _MOODLE.fullmatch(name) or canvas.get(name)
        if parts and not is_folder:
            facts = parts.groupdict()
            student = "_".join(filter(None, [facts["student"], facts.get("id")]))
            attempt = grouped[student].setdefault(facts.get("attempt", ""), [])
            attempt.append((name, facts["file"] or "receipt.txt", read))
        else:
            stem = (_MOODLE_ENDING if is_folder else _ENDING).sub("", name) or name
            plain[stem].append((name, is_folder, read))
    found = []
    for stem, namesakes in plain.items():
        # A report beside a bot is nobody else's submission.
        renamed = [each for each in namesakes if each[0].lower().endswith(".py.txt")]
        own = list(filter(_may_be_a_bot, namesakes)) or (renamed or namesakes)[:1]
        for name, _, read in own:
            student = stem if len(own) == 1 else name
            found.append(HandIn(student, plain_name(student), read))
    for student, attempts in grouped.items():
        files = attempts[max(attempts)]
        stem = _ENDING.sub("", files[0][0])
        name = stem if len(files) == 1 and stem == plain_name(stem) else student
        found.append(HandIn(student, plain_name(name), partial(_under_own_names, files)))
    return sorted(found, key=lambda each: each.student)


def _may_be_a_bot(entry: _Entry) -> bool:
    name, is_folder, _ = entry
    if is_folder:
        return not _MOODLE_ENDING.search(name) or "_assignsubmission_file" in name
    return name.lower().endswith((".py", *ARCHIVE_ENDINGS))


def _under_own_names(files: list[tuple[str, str, _Reader]]) -> Files:
    # Canvas numbers a file that has been handed in before: bot.py comes back as bot-2.py.
    names = [re.sub(r"-\d+(?=\.\w+$)", "", own) for _, own, _ in files]
    if len(set(names)) < len(names):
        names = [own for _, own, _ in files]
    contents = (next(iter(read().values())) for _, _, read in files)
    return {PurePosixPath(name): content for name, content in zip(names, contents, strict=True)}
