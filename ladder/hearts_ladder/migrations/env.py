"""Run by Alembic, on the connection that `migrate` hands it."""

from alembic import context

from hearts_ladder.schema import FORMAT_TABLE, metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    version_table=FORMAT_TABLE,
    transactional_ddl=True,
)
context.run_migrations()
