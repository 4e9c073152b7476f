"""A real PostgreSQL server of the tests' own, on a Unix socket."""

import itertools
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg

from support import unavailable, wait_until


class Server:
    def __init__(self, folder):
        self._folder, self._numbers = folder, itertools.count()

    def run(self, statement):
        with psycopg.connect(host=self._folder, user="postgres", autocommit=True) as connection:
            connection.execute(statement)

    def is_up(self):
        try:
            self.run("SELECT 1")
        except psycopg.OperationalError:
            return False
        return True

    def new_database(self, files):
        name = f"ladder{next(self._numbers)}"
        self.run(f"CREATE DATABASE {name}")
        return f"postgresql://postgres@/{name}?host={self._folder}&files={files}"

    def drop_connections(self):
        self.run(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname ~ '^ladder'"
        )


@contextmanager
def running_server():
    debian = os.pathsep.join(map(str, Path("/usr/lib/postgresql").glob("*/bin")))
    initdb = shutil.which("initdb") or shutil.which("initdb", path=debian)
    if not initdb:
        unavailable("postgresql")
    # It refuses to run as root, and its own user cannot enter pytest's folders.
    with tempfile.TemporaryDirectory(prefix="hearts-pg-", dir="/tmp") as folder:
        options = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
            options["user"] = "nobody"
        data = f"{folder}/data"
        setup = [initdb, "-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(setup, check=True, **options)
        command = [Path(initdb).with_name("postgres"), "-D", data, "-k", folder, "-h", "", "-F"]
        with subprocess.Popen(command, **options) as process:
            try:
                wait_until(Server(folder).is_up)
                yield Server(folder)
            finally:
                process.send_signal(3)  # its "immediate" shutdown
