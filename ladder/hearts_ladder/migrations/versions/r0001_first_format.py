"""Bots, their versions, matches, running totals, and what a hosted ladder keeps."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    _create_accounts()
    _create_ladder()
    _create_hosting()


def _create_accounts() -> None:
    op.create_table(
        "accounts",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("folded_name", sa.Text, nullable=False, unique=True),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("is_host", sa.Boolean, nullable=False),
        sa.Column("token_hash", sa.Text, unique=True),
        sa.Column("chosen_number", sa.Integer),
        sa.Column("chosen_at", sa.Double),
        sa.Column("created_at", sa.Double, nullable=False),
    )


def _create_ladder() -> None:
    op.create_table(
        "ladder",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("rules", sa.JSON, nullable=False),
        sa.Column("clock", sa.JSON, nullable=False),
        sa.Column("secret", sa.LargeBinary, nullable=False),
        sa.Column("seeded", sa.Boolean, nullable=False),
        sa.Column("sandboxed", sa.Boolean, nullable=False),
        sa.Column("cycles", sa.Integer, nullable=False),
        sa.Column("table_games", sa.Integer, nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("changes", sa.BigInteger, nullable=False, server_default="0"),
        sa.Column("created_at", sa.Double, nullable=False),
    )
    op.create_table(
        "bots",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("name", sa.Text, nullable=False, unique=True),
        sa.Column("own_name", sa.Text, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("active_number", sa.Integer),
        sa.Column("account_id", sa.Integer, sa.ForeignKey("accounts.id"), unique=True),
    )
    op.create_table(
        "versions",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("bot_id", sa.Integer, sa.ForeignKey("bots.id"), nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("hash", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("paused", sa.Text),
        sa.Column("paused_at", sa.Double),
        sa.UniqueConstraint("bot_id", "number"),
    )
    op.create_table(
        "matches",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("key", sa.Text, nullable=False, unique=True),
        sa.Column("stage", sa.Text, nullable=False),
        sa.Column("cycle", sa.Integer),
        sa.Column("first_game", sa.Integer, nullable=False),
        sa.Column("games", sa.Integer, nullable=False),
        *(
            sa.Column(f"version_{n}", sa.Integer, sa.ForeignKey("versions.id"), nullable=False)
            for n in range(4)
        ),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("finished_at", sa.Double),
        sa.Column("last_error", sa.Text),
    )
    op.create_index("ix_matches_cycle", "matches", ["stage", "cycle"])
    op.create_index("ix_matches_state", "matches", ["state", "finished_at"])
    for n in range(4):
        op.create_index(f"ix_matches_version_{n}", "matches", [f"version_{n}", "id"])
    op.create_table(
        "results",
        sa.Column("match_id", sa.Integer, sa.ForeignKey("matches.id"), primary_key=True),
        sa.Column("totals", sa.LargeBinary, nullable=False),
        sa.Column("tallies", sa.JSON, nullable=False),
        sa.Column("records", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "totals",
        sa.Column("stage", sa.Text, primary_key=True),
        sa.Column("version_0", sa.Integer, sa.ForeignKey("versions.id"), primary_key=True),
        sa.Column("version_1", sa.Integer, sa.ForeignKey("versions.id"), primary_key=True),
        sa.Column("tables", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "tallies",
        sa.Column("stage", sa.Text, primary_key=True),
        sa.Column("version_id", sa.Integer, sa.ForeignKey("versions.id"), primary_key=True),
        *(
            sa.Column(count, sa.BigInteger, nullable=False)
            for count in ("games", "seats", "wins", "hands", "points", "moons", "faults")
        ),
    )
    op.create_table(
        "refusals",
        sa.Column("source", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
    )


def _create_hosting() -> None:
    op.create_table(
        "submissions",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("account_id", sa.Integer, sa.ForeignKey("accounts.id"), nullable=False),
        sa.Column("filename", sa.Text, nullable=False),
        sa.Column("size", sa.BigInteger, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("failed_step", sa.Text),
        sa.Column("reason", sa.Text),
        sa.Column("version_id", sa.Integer, sa.ForeignKey("versions.id")),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("logs", sa.JSON, nullable=False),
    )
    op.create_index("ix_submissions_account", "submissions", ["account_id", "id"])
    op.create_index("ix_submissions_state", "submissions", ["state"])
    op.create_table(
        "uploads",
        sa.Column("submission_id", sa.Integer, sa.ForeignKey("submissions.id"), primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "hosting",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("settings", sa.JSON, nullable=False),
    )
    op.create_table(
        "notices",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("body", sa.JSON, nullable=False),
    )
    op.create_table(
        "head_to_heads",
        sa.Column("version_id", sa.Integer, sa.ForeignKey("versions.id"), primary_key=True),
        sa.Column("games", sa.BigInteger, nullable=False),
        sa.Column("opponents", sa.JSON, nullable=False),
    )
    op.create_table(
        "rating_history",
        sa.Column("version_id", sa.Integer, sa.ForeignKey("versions.id"), primary_key=True),
        sa.Column("games", sa.BigInteger, primary_key=True),
        *(sa.Column(n, sa.Double, nullable=False) for n in ("at", "rating", "low", "high")),
    )
    op.create_table(
        "match_logs",
        sa.Column("version_id", sa.Integer, sa.ForeignKey("versions.id"), primary_key=True),
        sa.Column("match_id", sa.Integer, sa.ForeignKey("matches.id"), primary_key=True),
        sa.Column("faults", sa.JSON, nullable=False),
        sa.Column("output", sa.Text, nullable=False),
    )
