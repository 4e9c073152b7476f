"""Real Dask schedulers and workers, on loopback or in network namespaces of the test's own."""

import os
import re
import subprocess
import sys
import zipfile
from contextlib import ExitStack

import pytest

from hearts_ladder.cluster import errand
from hearts_ladder.cluster.certificate import make_certificate
from hearts_ladder.cluster.link import Link
from hearts_ladder.database import Database
from hearts_referee.errors import HostError, InputError
from simulated_ladder import standings
from support import HEARTS, hearts, needs, needs_sandbox, unavailable, wait_until, write_bot

HUB = "192.0.2.1"  # from a range kept for examples, and only inside the namespaces

NO_CERTIFICATE = f"""
import socket, ssl
context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
with context.wrap_socket(socket.create_connection(("{HUB}", 8786), timeout=20)) as stream:
    try:
        print("heard", stream.recv(100))
    except OSError:
        print("heard", b"")
"""


class Network:
    """Namespaces "hub", "a" and "b" on one bridge, with no link to the machine's own network."""

    def __init__(self, stack, folder):
        self._stack, self._folder = stack, folder
        for name in "hub", "a", "b":
            if subprocess.run([needs("ip"), "netns", "add", self._name(name)]).returncode:
                unavailable("the right to make network namespaces")
            stack.callback(subprocess.run, ["ip", "netns", "delete", self._name(name)])
            self.ip(name, "link set lo up")
        self.ip("hub", "link add bridge0 up type bridge", f"address add {HUB}/24 dev bridge0")
        for number, name in enumerate("ab", 2):
            link = f"link add to-{name} type veth peer name eth0 netns {self._name(name)}"
            self.ip("hub", link, f"link set to-{name} master bridge0 up")
            self.ip(name, f"address add 192.0.2.{number}/24 dev eth0", "link set eth0 up")

    def _name(self, name):
        return f"hearts-{os.getpid()}-{name}"

    def ip(self, name, *commands):
        for command in commands:
            subprocess.run(["ip", "-n", self._name(name), *command.split()], check=True)

    def start(self, name, *command, **variables):
        """Returns the process, and a function that reads its output so far."""
        log = self._folder / f"{len(list(self._folder.glob('*.log')))}.log"
        entering = ["nsenter", f"--net=/run/netns/{self._name(name)}"]
        with log.open("w") as file:
            process = subprocess.Popen(
                [*entering, *map(str, command)],
                stdout=file,
                stderr=file,
                env=os.environ | variables,
            )
        self._stack.callback(lambda: (process.kill(), process.wait(), print(log.read_text())))
        return process, log.read_text


def test_a_ladder_runs_over_tls_while_one_worker_is_killed_and_another_cut_off(
    tmp_path, monkeypatch
):
    needs_sandbox()
    monkeypatch.setenv("HEARTS_CERTIFICATE", str(certificate := tmp_path / "keys" / "cluster.pem"))
    hearts("cluster", "certificate")
    assert certificate.stat().st_mode & 0o077 == 0
    (private := tmp_path / "coordinator").mkdir()
    (private / "rules.toml").write_text("max_hands = 1")
    source = f"""
    assert not os.path.exists({str(certificate)!r})
    class Mine(Lowest):
        def pass_cards(self, view):
            time.sleep(0.5)
            return view.rng.sample(view.legal, 3)
    """
    with zipfile.ZipFile(private / "upload.zip", "w") as archive:
        archive.write(write_bot(private, "upload", source), "upload.py")
    run = ["ladder", "run", private / "upload.zip", "greedy", "--rules", private / "rules.toml"]
    run += ["--seed", "1", "--games", "1", "--cycles", "6", "--move-time", "5"]

    with ExitStack() as stack:
        network = Network(stack, tmp_path)

        def start_worker(name):
            # The coordinator's folder is covered over, so the bots can only arrive through Dask.
            alone = "unshare", "-m", "sh", "-c", f'mount -t tmpfs none {private} && exec "$@"', "sh"
            return network.start(name, *alone, HEARTS, "cluster", "worker", HUB, "--jobs", 1)[0]

        hub, scheduler = network.start("hub", HEARTS, "cluster", "scheduler", HUB, "--patience", 10)
        doomed, _ = start_worker("a"), start_worker("b")
        wait_until(lambda: "listening at tls://" in scheduler(), 60)
        stranger, heard = network.start("a", sys.executable, "-c", NO_CERTIFICATE)
        stranger.wait()
        assert heard() == "heard b''\n"

        place = private / "cluster.db"
        coordinator, said = network.start("hub", HEARTS, *run, "--db", place, "--cluster", HUB)
        wait_until(lambda: said().count("has joined") == 2 and "Playing" in said(), 120)
        wait_until(lambda: standings(Database(place))["games"], 60)
        doomed.kill()
        network.ip("hub", "link set to-b down")
        start_worker("a")
        wait_until(lambda: re.search(r"192.0.2.3:\d+ has left", said()), 60)
        assert coordinator.wait(120) == 0
        assert re.search(r"192.0.2.2:\d+ has left", said())
        assert "Traceback" not in said()
        hub.terminate()
        assert hub.wait(30) == 0
        assert "CancelledError" not in scheduler()

    hearts(*run, "--db", private / "calm.db", "--sandbox")
    played, calm = (hearts("ladder", "export", "--db", db) for db in (place, private / "calm.db"))
    assert played.stdout == calm.stdout
    assert played.stdout.count('"faults": []') == 6


def test_an_unfit_worker_gets_no_work(monkeypatch):
    from distributed import LocalCluster

    from hearts_ladder.cluster.pool import ClusterPool

    assert "runs version" in errand.objection("another")

    def no_sandbox():
        raise HostError("bubblewrap is missing")

    monkeypatch.setattr(errand, "require_sandbox", no_sandbox)
    said = []
    loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **loopback) as cluster,
        ClusterPool(cluster.scheduler_address, said.append) as pool,
    ):
        task = pool.submit(int, "7")
        wait_until(lambda: any("gets no work: bubblewrap is missing" in line for line in said))
        assert (pool.capacity, task.done()) == (0, False)
        monkeypatch.setattr(errand, "require_sandbox", lambda: None)
        cluster.scale(2)
        assert task.result(60) == 7
        assert pool.capacity == 1


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("arena.lan", "tls://arena.lan:8786"),
        ("127.0.0.1:9", "tls://127.0.0.1:9"),
        ("tcp://[::1]:9", "tcp://[::1]:9"),
    ],
)
def test_tls_is_the_default(text, address):
    assert str(Link.from_text(text)) == address


@pytest.mark.parametrize("text", ["tcp://arena.lan", "tcp://0.0.0.0:9", "http://a", "a:b", ""])
def test_plain_tcp_off_loopback_and_malformed_addresses_are_refused(text):
    with pytest.raises(InputError):
        Link.from_text(text)


def test_a_certificate_is_needed_and_never_replaced(tmp_path, monkeypatch):
    monkeypatch.setenv("HEARTS_CERTIFICATE", str(tmp_path / "cluster.pem"))
    with pytest.raises(InputError, match="hearts cluster certificate"):
        Link.from_text("arena.lan").security()
    make_certificate(tmp_path / "cluster.pem")
    with pytest.raises(InputError, match="already exists"):
        make_certificate(tmp_path / "cluster.pem")
