"""`serve` with real processes: the site, the runner, the sandbox and uploaded bots."""

import io
import os
import re
import signal
import socket
import subprocess
import zipfile
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
import psutil
import pytest

import support
from hearts_ladder.export import records
from hearts_ladder.hosting import accounts, submissions
from hearts_ladder.hosting.field import open_for_hosting
from hearts_ladder.hosting.match_logs import read_match_logs
from hearts_ladder.hosting.settings import change_settings
from hearts_ladder.terms import read_terms
from simulated_ladder import new_ladder
from support import is_alive, wait_until


@pytest.fixture
def database(tmp_path):
    """A hosted ladder with only the fast house bots, which rests after one board."""
    with closing(new_ladder(tmp_path / "ladder.db")) as database:
        open_for_hosting(database)
        with database.writing() as connection:
            change_settings(connection, target_games=4, least_free_bytes=0)
        yield database


@contextmanager
def serving(database, *arguments, **options):
    log = database.path.with_name("serve.log")
    command = [support.HEARTS, "ladder", "serve", "--db", database.path, "--port", "0", *arguments]
    with log.open("w") as stderr, subprocess.Popen(command, stderr=stderr, **options) as server:
        try:
            url = wait_until(lambda: re.search(r"http://\S+", log.read_text()), 60)[0]
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
                assert client.get("/healthz").status_code == 200
                yield psutil.Process(server.pid), client, server
        finally:
            server.kill()
            print(log.read_text())
    assert "Traceback" not in log.read_text()


def child(parent, word):
    found = [each for each in parent.children() if is_alive(each.pid)]
    return next((each for each in found if word in " ".join(each.cmdline())), None)


def zipped(**files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name.replace("_", "."), text)
    return packed.getvalue()


def test_uploads_from_a_failed_build_to_a_rating_and_sigkill_leaves_nothing(database, tmp_path):
    support.needs_sandbox()
    with database.writing() as connection:
        ann = accounts.authenticate(connection, accounts.invite(connection, "ann", 0))
        master_secret = read_terms(connection).secret

    def upload(content, name, until=lambda submission: submission.settled):
        with database.writing() as connection:
            number = submissions.submit(connection, ann, content, name, 0).id

        def reached():
            with database.reading() as connection:
                submission = submissions.read_submission(connection, ann, number)
            return until(submission) and submission

        return wait_until(reached, 120)

    def building(command):
        return zipped(bot_toml=f'name = "made"\nrun = "true"\nbuild = "{command}"\n')

    # Each process says what it was given, and whether an earlier one left anything.
    nosy = """
        print("given", sys.argv, dict(os.environ), os.getcwd(), os.getuid())
        print("left:", [mark for mark in ("/tmp/mark", "mark") if os.path.exists(mark)])
        for mark in "/tmp/mark", "mark":
            Path(mark).touch()
        class Mine(Lowest): pass
    """
    good = support.write_bot(tmp_path, "nosy", nosy).read_bytes()
    crashing = "class Mine(Lowest):\n    def play(self, view): return {}['oops']"
    bad = support.write_bot(tmp_path, "bad", crashing).read_bytes()

    with serving(database, "--jobs", "1") as (parent, client, server):

        def rated():
            bots = client.get("/api/v1/standings").json()["bots"]
            return next((bot for bot in bots if bot["owner"] == "ann" and bot["games"]), None)

        # A build that hangs gives way to its owner's next upload.
        upload(building("sleep 200"), "a.zip", lambda submission: submission.state == "building")
        failed = upload(building(f"touch {tmp_path}/escaped; echo no compiler; exit 3"), "b.zip")
        assert (failed.state, failed.failed_step) == ("failed", "build")
        assert "no compiler" in failed.logs["build"]
        assert failed.reason.endswith("no compiler")
        assert not (tmp_path / "escaped").exists()

        for worker in parent.children():  # the site too
            worker.kill()
        passed = upload(good, "nosy.py")
        assert (passed.state, list(passed.logs)) == ("active", ["unpack", "build", "check"])
        assert wait_until(rated, 120)["faults"] == 0

        refused = upload(bad, "bad.py")
        assert (refused.state, refused.failed_step) == ("failed", "check")
        assert "KeyError: 'oops'" in refused.reason
        assert "(bad.py, line " in refused.reason
        assert upload(b"PK\3\4 cut short", "c.zip").failed_step == "unpack"
        assert (rated()["name"], rated()["version"]) == ("nosy", 1)

        site = child(parent, "site_process")
        assert 0 not in [*site.uids(), *site.gids()]
        session = Path(f"/proc/{site.pid}/autogroup")
        if site.nice() < 0 and session.exists():  # where alone that would count for nothing
            assert session.read_text().split()[-1] == str(site.nice())
        family = parent.children(recursive=True)
        server.kill()
        wait_until(lambda: not any(is_alive(each.pid) for each in family))

    with database.reading() as connection:
        output = read_match_logs(connection, passed.version_id)[0].output
    assert re.findall("left: (.*)", output) == ["[]"] * 4
    published = set(re.findall(r'"secret": ?"(\w+)"', b"".join(records(database)).decode()))
    assert published
    for hidden in *published, master_secret.hex(), "heuristic", "greedy", "ladder.db":
        assert hidden not in output


def test_without_a_sandbox_it_serves_refuses_uploads_and_ends_on_ctrl_c(database, tmp_path):
    with database.writing() as connection:
        token = accounts.invite(connection, "ann", 0)
        change_settings(connection, target_games=0)
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho no namespaces here >&2; exit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    broken = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    with serving(database, env=broken) as (parent, client, server):
        wait_until(lambda: client.get("/healthz").json()["upload_problem"], 60)
        client.headers["Authorization"] = f"Bearer {token}"
        refusal = client.post("/api/v1/submissions", files={"file": ("bot.py", b"pass")})
        assert refusal.status_code == 503
        assert "The sandbox cannot be used" in refusal.text
        assert client.get("/").status_code == 200
        assert (
            "already playing"
            in support.hearts(
                "ladder", "serve", "--only", "runner", "--db", database.path, code=2
            ).stderr
        )
        family = parent.children(recursive=True)
        server.send_signal(signal.SIGINT)
        assert server.wait(30) == 0
        assert not any(is_alive(each.pid) for each in family)


def test_the_site_alone_has_no_privileges_and_ends_on_sigterm(database):
    with serving(database, "--only", "site") as (site, client, server):
        assert 0 not in [*site.uids(), *site.gids()]
        assert not site.children()
        assert len(client.get("/api/v1/standings").json()["bots"]) == 3
        assert database.path.stat().st_mode & 0o077 == 0
        server.terminate()
        assert server.wait(30) == 0


def test_a_port_in_use_is_named_and_makes_no_ladder(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = support.hearts("ladder", "serve", "--port", port, code=2, cwd=tmp_path)
    assert f"port {port}: Address already in use" in done.stderr
    assert not list(tmp_path.iterdir())
