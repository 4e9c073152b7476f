"""Times every command as a user calls it, beside the peers, with new seeds each run.

    python bench/features.py [SECTION...]

Sections are the functions below; by default, all of them. Rows are printed as they are measured.
"""

import os
import sys
import tempfile
from functools import cache
from pathlib import Path

from hearts_referee.starter import LANGUAGES
from measure import BENCH, HEARTS, LOWEST, baseline_hands_per_second, hearts, run

THINKER = BENCH / "bots" / "thinker.py"
THOUGHT_SECONDS = 0.005
CORES = len(os.sched_getaffinity(0))

baseline = cache(baseline_hands_per_second)


def row(name, done, hands=None, remark=""):
    speed = f"{hands / done.seconds:,.0f}" if hands else ""
    ratio = f"{hands / done.seconds / baseline():.2f}" if hands else ""
    cells = name, f"{done.seconds:.2f}", f"{done.peak_mb:.0f}", f"{done.busy:.0%}", speed, ratio
    print("|", " | ".join([*cells, remark]), "|", flush=True)


def typical(*arguments):
    """The median of five, for commands too short to time once."""
    return sorted((hearts(*arguments) for _ in range(5)), key=lambda done: done.seconds)[2]


def match(name, bot, games, *options):
    done = hearts("match", *[bot] * 4, "--games", games, "--json", *options)
    assert not any(each["faults"] for each in done.json["bots"])
    row(name, done, done.json["hands"])
    return done


@cache
def recorded(games):
    match(f"`match --record`, {games:,} games", LOWEST, games, "--record", f"{games}.jsonl.gz")
    return f"{games}.jsonl.gz"


def peers():
    print(f"| pipe baseline, a copy on each core | | | | {baseline():,.0f} | 1.00 | |")
    python = os.environ.get("PEERS_PYTHON", BENCH.parent / ".venv" / "peers" / "bin" / "python")
    for name, label in ("kaggle", "kaggle-environments"), ("openspiel", "bare OpenSpiel loop"):
        speed = CORES * float(run(python, BENCH / "peers.py", name).stdout.split()[-1])
        print(f"| {label}, one core x {CORES} | | | | {speed:,.1f} | {speed / baseline():.3f} | |")


def small():
    row("`--help`", typical("--help"))
    row("`match`, 1 game", typical("match", *[LOWEST] * 4, "--games", 1))
    match("`match`, 96 games", LOWEST, 96)
    row("`check`", hearts("check", LOWEST))


def matches():
    hearts("doctor")  # which makes the sandbox's runtime, once for each machine
    match("`match`, 8,000 games", LOWEST, 8000)
    match("`match --sandbox`, 8,000 games", LOWEST, 8000, "--sandbox")


def think(name, *options):
    done = hearts("match", *[THINKER] * 4, "--json", *options)
    thought = THOUGHT_SECONDS * sum(bot["decisions"] for bot in done.json["bots"])
    share = 1 - thought / CORES / done.seconds
    row(f"`match`, 5 ms bots, {name}", done, done.json["hands"], f"{share:.1%} is not thought")


def thinking():
    think("96 games")
    # Ten times the games, cut short so that the run is not ten times as long.
    Path("short.toml").write_text("max_hands = 2")
    think("960 games of two hands", "--games", 960, "--rules", "short.toml")


def languages():
    for language in LANGUAGES:
        hearts("new", language, "--lang", language)
        row(f"`check`, new {language} starter, with its build", hearts("check", language))
        match(f"`match`, 2,000 games, {language} starters", language, 2000)


def records(games=8000):
    file = recorded(games)
    row(f"`verify`, {games:,} games", hearts("verify", file))
    row(f"`replay`, the last of {games:,} games", hearts("replay", file, "--game", games))
    page = "--html", f"{games}.html"
    row(f"`replay --html`, of {games:,} games", hearts("replay", file, "--game", games, *page))


def compare():
    done = hearts("compare", "heuristic", "greedy", "--against", "greedy", "--json")
    row("`compare heuristic greedy`", done, remark=f"{done.json['games']} games")


def ladder(size, *options):
    bots = [Path(f"bot{number}.py") for number in range(size)]
    for bot in bots:
        bot.write_text(Path(LOWEST).read_text())
    db = "--db", f"{size}{''.join(options)}.db"
    done = hearts("ladder", "run", *bots, *db, *options, "--json")
    export = run(HEARTS, "ladder", "export", *db)
    name = " ".join(["ladder run", *options])
    games = f"{done.json['games']:,} games"
    row(f"`{name}`, {size} bots", done, export.stdout.count('"dealt"'), games)
    row(f"`ladder standings`, {games}", typical("ladder", "standings", *db))
    row(f"`ladder export`, {games}", export)


def ladders():
    ladder(4)
    ladder(12)


def large_ladder():
    ladder(50)


def tenfold():
    records(80_000)
    ladder(12, "--games", "240")


SECTIONS = peers, small, matches, thinking, languages, records, compare, ladders
SECTIONS += large_ladder, tenfold

if __name__ == "__main__":
    known = {section.__name__: section for section in SECTIONS}
    chosen = [known[name] for name in sys.argv[1:]] or SECTIONS
    baseline()
    print(
        "| | seconds | peak MB | CPU busy | hands/s | x baseline | |\n|---" + "|--:" * 5 + "|---|"
    )
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["HEARTS_CACHE"] = f"{folder}/cache"
        for section in chosen:
            section()
