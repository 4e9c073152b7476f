"""Bots, their versions, matches and running totals."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "ladder",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("rules", sa.JSON, nullable=False),
        sa.Column("clock", sa.JSON, nullable=False),
        sa.Column("secret", sa.LargeBinary, nullable=False),
        sa.Column("seeded", sa.Boolean, nullable=False),
        sa.Column("cycles", sa.Integer, nullable=False),
        sa.Column("table_games", sa.Integer, nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
    )
    op.create_table(
        "bots",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("name", sa.Text, nullable=False, unique=True),
        sa.Column("own_name", sa.Text, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("active_number", sa.Integer),
    )
    op.create_table(
        "versions",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("bot_id", sa.Integer, sa.ForeignKey("bots.id"), nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("hash", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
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
    )
    op.create_index("ix_matches_cycle", "matches", ["stage", "cycle"])
    op.create_index("ix_matches_state", "matches", ["state"])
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
