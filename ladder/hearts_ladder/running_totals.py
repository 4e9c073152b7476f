"""The sums that standings are made from, kept up to date so that no game is ever read again."""

from __future__ import annotations

from collections.abc import Mapping

import sqlalchemy as sa

from hearts_ladder import schema
from hearts_ladder.match import Tally
from hearts_ladder.totals import Totals, added, packed, unpacked


def add_totals(connection: sa.Connection, stage: str, row: Totals, sign: int = 1) -> None:
    """Adds one table's row, or with `sign=-1` takes it out again."""
    key = {"stage": stage, "version_0": int(row[0]), "version_1": int(row[1])}
    before = connection.scalar(sa.select(schema.totals.c.tables).filter_by(**key))
    tables = packed(added(unpacked(before or b""), row, sign))
    if before is None:
        connection.execute(sa.insert(schema.totals), {**key, "tables": tables})
    else:
        connection.execute(sa.update(schema.totals).filter_by(**key), {"tables": tables})


def add_tallies(
    connection: sa.Connection, stage: str, tallies: Mapping[int, Tally], sign: int = 1
) -> None:
    before = read_tallies(connection, stage, schema.tallies.c.version_id.in_(tallies))
    for version_id, tally in tallies.items():
        key = {"stage": stage, "version_id": version_id}
        counts = before.get(version_id, Tally()).plus(tally, sign)._asdict()
        if version_id in before:
            connection.execute(sa.update(schema.tallies).filter_by(**key), counts)
        else:
            connection.execute(sa.insert(schema.tallies), key | counts)


def read_totals(connection: sa.Connection, stage: str) -> Totals:
    query = sa.select(schema.totals.c.tables).filter_by(stage=stage)
    rows = bytearray()
    for tables in connection.scalars(query.order_by(*schema.totals.primary_key)):
        rows += tables
    return unpacked(rows)


def read_tallies(
    connection: sa.Connection, stage: str, *conditions: sa.ColumnElement[bool]
) -> dict[int, Tally]:
    query = sa.select(*schema.tallies.c["version_id", *Tally._fields]).filter_by(stage=stage)
    return {row[0]: Tally(*row[1:]) for row in connection.execute(query.where(*conditions))}
