"""PostgreSQL, directly and through PgBouncer, with frozen clients and real errors."""

import threading
import time
from contextlib import contextmanager
from datetime import timedelta
from unittest import mock

import pytest
from django.db import Error, connection, transaction
from django.db.models.functions import Now

from tests.factories import make_set
from tests.servers.waiting import wait_for
from tile_arena.arena.bots.models import Bot
from tile_arena.arena.core.locks import exclusive
from tile_arena.arena.jobs import database as sessions
from tile_arena.arena.jobs import lifecycle, needs
from tile_arena.arena.jobs.database import is_outage, with_statement_timeout
from tile_arena.arena.jobs.models import State
from tile_arena.arena.matches.models import MatchSet
from tile_arena.arena.operations import scheduler
from tile_arena.workers.runner import supervisor

pytestmark = [
    pytest.mark.usefixtures("database"),
    pytest.mark.parametrize("database", ["postgresql", "pgbouncer"], indirect=True),
]


@pytest.fixture(autouse=True)
def no_least_patience(monkeypatch):
    monkeypatch.setattr(sessions, "_LEAST_SECONDS", 0)


def ask(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchone()[0] if cursor.description else None


@contextmanager
def frozen_in(work):
    """Runs `work(freeze)` in a thread as far as its call of `freeze`. Yields what it raises."""
    frozen, thawed, raised = threading.Event(), threading.Event(), []

    def run():
        try:
            work(lambda: (frozen.set(), thawed.wait()))
        except Error as error:
            raised.append(error)
        connection.close()

    thread = threading.Thread(target=run)
    thread.start()
    try:
        assert frozen.wait(120)
        yield raised
    finally:
        thawed.set()
        thread.join()


def lapsed_claim():
    make_set()
    job = lifecycle.claim(MatchSet, "worker", needs.abilities(True, ["python"]))
    MatchSet.objects.filter(pk=job.pk).update(lease_until=Now() - timedelta(seconds=1))
    return job


def test_a_worker_frozen_in_its_commit_does_not_block_the_release_of_other_leases():
    held, other = lapsed_claim(), lapsed_claim()

    def commit(freeze):
        with transaction.atomic():
            lifecycle.finish(held)
            freeze()

    with frozen_in(commit), with_statement_timeout(20):
        assert lifecycle.release_expired(MatchSet, Now()) == 1
    assert dict(MatchSet.objects.values_list("pk", "state")) == {
        held.pk: State.DONE,
        other.pk: State.QUEUED,
    }


def test_a_worker_frozen_in_its_commit_loses_its_row_and_blames_nobody():
    job = lapsed_claim()

    def commit(freeze):
        with with_statement_timeout(1), transaction.atomic():
            lifecycle.finish(job)
            freeze()

    with frozen_in(commit) as raised:
        wait_for(lambda: lifecycle.release_expired(MatchSet, Now()), pause=0.05)
    assert [is_outage(error) for error in raised] == [True]
    assert MatchSet.objects.get().state == State.QUEUED


def test_a_scheduler_frozen_in_a_step_loses_it_to_another(settings, tmp_path):
    settings.ARENA_LEASE_SECONDS = 0.1
    frozen = tmp_path / "frozen"

    def first():
        step.side_effect = lambda: (frozen.touch(), time.sleep(600))
        while True:
            scheduler.tick(ladder=False)

    connection.close()
    with mock.patch("tile_arena.arena.competitions.services.progress.tick") as step:
        other = supervisor.spawn(first)
        try:
            wait_for(frozen.exists, pause=0.05)
            wait_for(lambda: scheduler.tick(ladder=False) or step.called, pause=0.3)
        finally:
            supervisor.end([other])


def test_a_thread_that_has_lost_its_lock_writes_nothing_more():
    def step(freeze):
        with with_statement_timeout(0.5), exclusive("a"):
            freeze()
            make_set()

    with frozen_in(step) as raised:
        wait_for(lambda: not ask("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'"))
    assert [is_outage(error) for error in raised] == [True]
    assert not MatchSet.objects.exists()


def test_timeouts_hold_in_their_block_and_are_left_in_no_session():
    with with_statement_timeout(7):
        assert ask("SHOW statement_timeout") == "7s"
        connection.close()
        with transaction.atomic():
            assert ask("SHOW idle_in_transaction_session_timeout") == "7s"
            assert ask("SHOW statement_timeout") == "7s"
    names = ["statement_timeout", "idle_in_transaction_session_timeout"]
    assert [ask(f"SHOW {name}") for name in names] == ["0", "0"]


def test_a_statement_that_takes_too_long_is_an_outage():
    with with_statement_timeout(0.05), pytest.raises(Error) as raised:
        ask("SELECT pg_sleep(60)")
    assert is_outage(raised.value)


def test_rows_are_streamed_in_a_transaction_and_no_cursor_outlives_one():
    def cursors_while_reading():
        rows = Bot.objects.iterator(1)
        next(rows)
        return ask("SELECT count(*) FROM pg_cursors"), 1 + len(list(rows))

    assert cursors_while_reading() == (0, 8)
    with with_statement_timeout(60), transaction.atomic():
        assert cursors_while_reading() == (1, 8)


@pytest.mark.parametrize(
    ("statement", "outage"),
    [
        ("SELECT pg_terminate_backend(pg_backend_pid())", True),
        ("SET TRANSACTION READ ONLY; DELETE FROM matches_worker", True),
        ("SELECT repeat('ab', 2000000000)", False),
        ("SELECT * FROM nowhere", False),
        ("SELECT 1 / 0", False),
    ],
)
def test_only_a_temporary_error_is_an_outage(statement, outage):
    with pytest.raises(Error) as raised:
        ask(statement)
    assert is_outage(raised.value) == outage


def test_no_lease_is_released_just_after_the_database_has_started(settings):
    lapsed_claim()
    uptime = sessions.read_clock()[1].total_seconds()
    for lease, state in [(10**6, State.RUNNING)] * 2 + [(uptime, State.QUEUED)]:
        settings.ARENA_LEASE_SECONDS = lease
        scheduler.tick(ladder=False)
        assert MatchSet.objects.get().state == state
