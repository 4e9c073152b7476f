"""The tables of a ladder's database, in types that SQLite and PostgreSQL share.

Numbers are given out by the writer, under the write lock, and not by sequences: those skip after
a rollback, and the deals of a match depend on its versions' numbers. Times are Unix seconds.
"""

from enum import StrEnum

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

# The revisions in migrations/versions, oldest first. They are listed here so that opening a
# current ladder need not import Alembic.
FORMATS = ("0001",)
FORMAT_TABLE = "ladder_format"

# Each stage is rated from its own games alone.
MAIN_STAGE = "main"
FINAL_STAGE = "final"


class MatchState(StrEnum):
    PENDING = "pending"
    FINISHED = "finished"
    SET_ASIDE = "set_aside"  # workers kept failing on it
    VOID = "void"  # finished, and then taken out of the ratings by the host


metadata = MetaData(
    # SQLite can alter only constraints that have names.
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
    }
)

ladder = Table(
    "ladder",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),  # there is one row
    Column("rules", JSON, nullable=False),
    Column("clock", JSON, nullable=False),
    Column("secret", LargeBinary, nullable=False),
    Column("seeded", Boolean, nullable=False),
    Column("sandboxed", Boolean, nullable=False),
    # What the last run asked for, so that a bare `run` resumes it.
    Column("cycles", Integer, nullable=False),
    Column("table_games", Integer, nullable=False),
    # Rises with every write.
    Column("revision", BigInteger, nullable=False),
    # Rises only with the writes that change the standings.
    Column("changes", BigInteger, nullable=False, server_default="0"),
    Column("created_at", Double, nullable=False),
)

bots = Table(
    "bots",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("name", Text, nullable=False, unique=True),
    Column("own_name", Text, nullable=False),  # what it calls itself; others may do so too
    Column("source", Text, nullable=False),  # where its versions come from
    Column("active_number", Integer),  # of the version that plays; null once it is retired
    Column("account_id", ForeignKey("accounts.id"), unique=True),  # null for the host's own
)

versions = Table(
    "versions",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("bot_id", ForeignKey("bots.id"), nullable=False),
    Column("number", Integer, nullable=False),  # from 1, for each bot
    Column("hash", Text, nullable=False),  # names its folder of files
    Column("created_at", Double, nullable=False),
    Column("paused", Text),  # why a hosted ladder gives it no matches; private to its owner
    Column("paused_at", Double),
    UniqueConstraint("bot_id", "number"),
)

POSITIONS = ("version_0", "version_1", "version_2", "version_3")

matches = Table(
    "matches",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("key", Text, nullable=False, unique=True),  # its secret is derived from this
    Column("stage", Text, nullable=False),
    Column("cycle", Integer),  # null for a match outside the cycles
    Column("first_game", Integer, nullable=False),  # a table's games may take several matches
    Column("games", Integer, nullable=False),
    *(Column(position, ForeignKey("versions.id"), nullable=False) for position in POSITIONS),
    Column("state", Text, nullable=False),
    Column("finished_at", Double),
    Column("last_error", Text),  # why it was set aside; for the host alone
    Index("ix_matches_cycle", "stage", "cycle"),
    Index("ix_matches_state", "state", "finished_at"),
    *(Index(f"ix_matches_{position}", position, "id") for position in POSITIONS),
)

# Apart from `matches`, so that scanning those stays quick.
results = Table(
    "results",
    metadata,
    Column("match_id", ForeignKey("matches.id"), primary_key=True, autoincrement=False),
    # This match's share of the two tables below, so that it can be subtracted again.
    Column("totals", LargeBinary, nullable=False),
    Column("tallies", JSON, nullable=False),
    Column("records", LargeBinary, nullable=False),  # JSON Lines, gzipped
)

# A row packs the totals of all tables that share their two lowest versions. 200 bots have at most
# 20,000 such rows where they may have 400,000 tables, and a result still rewrites only a few kB.
totals = Table(
    "totals",
    metadata,
    Column("stage", Text, primary_key=True),
    Column("version_0", ForeignKey("versions.id"), primary_key=True),
    Column("version_1", ForeignKey("versions.id"), primary_key=True),
    Column("tables", LargeBinary, nullable=False),
)

tallies = Table(
    "tallies",
    metadata,
    Column("stage", Text, primary_key=True),
    Column("version_id", ForeignKey("versions.id"), primary_key=True),
    *(
        Column(count, BigInteger, nullable=False)
        for count in ("games", "seats", "wins", "hands", "points", "moons", "faults")
    ),
)

# A class's submissions that could not enter.
refusals = Table(
    "refusals",
    metadata,
    Column("source", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("reason", Text, nullable=False),
)

# The rest is empty until the ladder is hosted. The site may write the next three tables alone.

accounts = Table(
    "accounts",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("name", Text, nullable=False),
    Column("folded_name", Text, nullable=False, unique=True),
    Column("state", Text, nullable=False),
    Column("is_host", Boolean, nullable=False),
    Column("token_hash", Text, unique=True),  # null once revoked
    # The number of the version that its owner wants to play, or null. The runner makes it so.
    Column("chosen_number", Integer),
    Column("chosen_at", Double),
    Column("created_at", Double, nullable=False),
)

submissions = Table(
    "submissions",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("account_id", ForeignKey("accounts.id"), nullable=False),
    Column("filename", Text, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("state", Text, nullable=False),
    Column("failed_step", Text),
    Column("reason", Text),
    Column("version_id", ForeignKey("versions.id")),
    Column("created_at", Double, nullable=False),
    Column("logs", JSON, nullable=False),  # by step
    Index("ix_submissions_account", "account_id", "id"),
    Index("ix_submissions_state", "state"),
)

# Uploads as they came. They pass through the database so that the site needs no folder to write in.
uploads = Table(
    "uploads",
    metadata,
    Column("submission_id", ForeignKey("submissions.id"), primary_key=True, autoincrement=False),
    Column("content", LargeBinary, nullable=False),
)

hosting = Table(
    "hosting",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),  # one row, or none
    Column("settings", JSON, nullable=False),
)

# What the runner works out for the site: its own status, and each stage's standings.
notices = Table(
    "notices",
    metadata,
    Column("name", Text, primary_key=True),
    Column("body", JSON, nullable=False),
)

head_to_heads = Table(
    "head_to_heads",
    metadata,
    Column("version_id", ForeignKey("versions.id"), primary_key=True, autoincrement=False),
    Column("games", BigInteger, nullable=False),  # that it had when this was written
    Column("opponents", JSON, nullable=False),  # rows of version, share placed ahead, meetings
)

rating_history = Table(
    "rating_history",
    metadata,
    Column("version_id", ForeignKey("versions.id"), primary_key=True),
    Column("games", BigInteger, primary_key=True),
    *(Column(number, Double, nullable=False) for number in ("at", "rating", "low", "high")),
)

# A version's output and faults in each of its latest matches. Private to its owner.
match_logs = Table(
    "match_logs",
    metadata,
    Column("version_id", ForeignKey("versions.id"), primary_key=True),
    Column("match_id", ForeignKey("matches.id"), primary_key=True),
    Column("faults", JSON, nullable=False),
    Column("output", Text, nullable=False),
)
