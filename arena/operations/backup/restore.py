"""Restoring a backup into an empty arena, of either kind of database and store: all or nothing."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import IO

from django.conf import settings
from django.core.files import File
from django.core.management.color import no_style
from django.core.management.sql import emit_post_migrate_signal
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from tile_arena.arena.core.contract import Failure
from tile_arena.arena.core.locks import exclusive
from tile_arena.arena.core.storage import store
from tile_arena.arena.jobs.models import State, job_kinds
from tile_arena.arena.operations.backup import rows
from tile_arena.arena.operations.backup.schema import (
    Schema,
    applied_migrations,
    without_time_limits,
)
from tile_arena.arena.operations.backup.stream import FILES, ROWS, End, Head, Reader, damaged
from tile_arena.arena.operations.startup import prepare_database

_FILE_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)*", re.ASCII)
_OF_A_FIRST_START = {
    *("django_migrations", "django_content_type", "auth_permission"),
    *("bots_bot", "bots_version"),  # any but the house bots has a user, a trial or a match too
}

Advance = Callable[[int], None]


def check_backup(source: IO[bytes]) -> tuple[Head, End]:
    """Reads all of a backup and changes nothing. Raises `Failure`."""
    reader = Reader(source)
    _read(reader, _schema_of(reader), lambda name: None, lambda *piece: None)
    return reader.head, reader.end


def restore_backup(source: IO[bytes], advance: Advance = lambda _: None) -> tuple[Head, End]:
    """Raises `Failure`, and then leaves the arena empty."""
    with exclusive("boot", wait=True):
        _require_empty()
        if source.seekable():  # a pipe is judged as it is read, and undone if need be
            start = source.tell()
            check_backup(source)
            source.seek(start)
        reader = Reader(source)
        schema = _schema_of(reader)
        _make_tables(schema)
        _fill(reader, schema, advance)
        prepare_database()
    return reader.head, reader.end


def _schema_of(reader: Reader) -> Schema:
    if not reader.head.migrations:
        raise damaged("it names no migration")
    return Schema(reader.head.migrations, "the backup")


def _read(
    reader: Reader, schema: Schema, take_file: Callable[[str], None], take_rows: Callable[..., None]
) -> None:
    for name in reader.members():
        if name.startswith(FILES) and _FILE_NAME.fullmatch(name.removeprefix(FILES)):
            take_file(name.removeprefix(FILES))
        elif model := schema.models.get(name.removeprefix(ROWS).partition("/")[0]):
            take_rows(model, *rows.parse(model, reader.piece(), name))
        else:
            raise damaged(f"it holds {name!r}")


def _require_empty() -> None:
    with connection.cursor() as cursor:
        for table in sorted(set(connection.introspection.table_names()) - _OF_A_FIRST_START):
            cursor.execute(f"SELECT 1 FROM {connection.ops.quote_name(table)} LIMIT 1")
            if cursor.fetchone():
                raise Failure(
                    f"this arena is not empty ({table} has rows), and a restore overwrites "
                    "nothing; give it a new ARENA_HOME or a new database, and start no server "
                    "on that first"
                )


def _make_tables(schema: Schema) -> None:
    """As they were when the backup was taken."""
    if (present := applied_migrations()) - set(schema.migrations):
        ours = [model._meta.db_table for model in Schema(present, "the database").models.values()]
        cascade = " CASCADE" if connection.vendor == "postgresql" else ""
        with connection.schema_editor() as editor:
            for table in [*ours, "django_migrations"]:
                editor.execute(f"DROP TABLE {editor.quote_name(table)}{cascade}")
    executor = MigrationExecutor(connection)
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    plan = [step for step in plan if (step[0].app_label, step[0].name) in schema.migrations]
    state = executor.migrate(schema.migrations, plan)
    # It makes the permissions, which an arena left empty by a failed restore would lack.
    emit_post_migrate_signal(0, False, connection.alias, apps=state.apps, plan=plan)


def _fill(reader: Reader, schema: Schema, advance: Advance) -> None:
    made: set[str] = set()
    models = list(schema.models.values())

    def take_file(name: str) -> None:
        _store(reader, name, made)
        advance(1)

    committing = False
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            without_time_limits()
            _require_empty()
            for model in models:
                cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")
            _read(reader, schema, take_file, rows.insert)
            connection.check_constraints()
            for statement in connection.ops.sequence_reset_sql(no_style(), models):
                cursor.execute(statement)
            _forget_workers(schema)
            # They were deleted from the arena while its backup was being taken.
            for name in made - set(schema.named_files()):
                store().delete(name)
            if connection.vendor == "postgresql":
                cursor.execute("ANALYZE")
            committing = True
    except BaseException as error:
        # A commit whose answer is lost may have happened, and then its files are needed.
        if not committing:
            with suppress(OSError):
                for name in made:
                    store().delete(name)
        if isinstance(error, DataError | IntegrityError | OverflowError | ValueError):
            raise Failure(f"the database does not take the backup's rows: {error}") from None
        raise


def _store(reader: Reader, name: str, made: set[str]) -> None:
    """A file that is there already must be the same, as when only the database is moving."""
    digest = hashlib.sha256()
    with SpooledTemporaryFile(8 << 20, dir=str(settings.FILE_UPLOAD_TEMP_DIR)) as spool:
        for chunk in reader.chunks():
            digest.update(chunk)
            spool.write(chunk)
        if not store().exists(name):
            made.add(saved := store().save(name, File(spool)))
            if saved == name:
                return
    with store().open(name) as present:
        if hashlib.file_digest(present, "sha256").digest() != digest.digest():
            raise Failure(
                f"the store {store()} has another file named {name}, and a restore overwrites "
                "nothing; give it an empty ARENA_STORAGE"
            )


def _forget_workers(schema: Schema) -> None:
    """Their jobs wait again, with nothing held against them."""
    then = schema.models
    for label in then.keys() & {kind._meta.label_lower for kind in job_kinds()}:
        running = then[label]._base_manager.filter(state=State.RUNNING)
        running.update(state=State.QUEUED, lease_until=None)
    if workers := then.get("matches.worker"):
        workers._base_manager.all().delete()
