"""An outage of PostgreSQL costs no job and no bot anything, even one that spares the scheduler."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from unittest import mock

import psycopg
import pytest
from django.db import connection, connections
from django.db.models.functions import Now

from tests.arena.tables.test_tables import EASY, open_table
from tests.factories import make_remote, make_set, make_version
from tests.servers.stores import PgBouncer
from tests.servers.waiting import wait_for
from tile_arena.arena.api.sockets import Sockets
from tile_arena.arena.core import threads
from tile_arena.arena.jobs import lifecycle, lobby, needs
from tile_arena.arena.jobs.models import State
from tile_arena.arena.matches.models import MatchSet
from tile_arena.arena.operations import scheduler
from tile_arena.arena.tables.models import Player, SeatJob
from tile_arena.workers.remote import links as remote_links
from tile_arena.workers.runner.lobby import LobbyWorker
from tile_arena.workers.runner.remote_matches import RemoteMatches

on_postgresql = pytest.mark.parametrize("database", ["postgresql"], indirect=True)
ABLE = {*needs.abilities(True, ["python"]), needs.REMOTE}


@pytest.fixture
def pgbouncer(postgres):
    with PgBouncer(postgres, admin_users="arena") as server:
        yield server


@pytest.fixture
def refusing(request, database, postgres):
    """In the block, no new connection is accepted, and those that are open go on."""
    name = connection.settings_dict["NAME"]

    def accept(on):
        if database == "postgresql":
            return postgres.run(f"ALTER DATABASE {name} ALLOW_CONNECTIONS {on}")
        console = request.getfixturevalue("pgbouncer").url("pgbouncer")
        with psycopg.connect(console, autocommit=True) as pool:
            return pool.execute(f"{'ENABLE' if on else 'DISABLE'} {name}")

    @contextmanager
    def block():
        accept(False)
        try:
            yield
        finally:
            accept(True)

    return block


def claim(kind=MatchSet):
    return lifecycle.claim(kind, "worker", ABLE)


def expire(*jobs):
    for job in jobs:
        type(job).objects.filter(pk=job.pk).update(lease_until=Now())


def fates(*jobs):
    return [type(job).objects.values_list("state", "failures").get(pk=job.pk) for job in jobs]


def tick(times=1):
    for _ in range(times):
        scheduler.tick(ladder=False)


@pytest.fixture
def long_up(monkeypatch):
    """The server is shared with other tests, and may have only just started."""
    read = scheduler.database.read_clock
    monkeypatch.setattr(scheduler.database, "read_clock", lambda: (read()[0], timedelta.max))


@pytest.mark.parametrize("database", ["postgresql", "pgbouncer"], indirect=True)
def test_no_lease_is_lost_while_new_connections_are_refused(refusing, long_up, settings):
    settings.ARENA_LEASE_SECONDS = 3600
    make_set(), make_set()
    open_table(against=(Player("bot", version=make_version().pk), EASY, EASY))
    healthy, seated, _dead = jobs = claim(), claim(SeatJob), claim()
    expire(*jobs)
    tick()
    with refusing():
        tick(2)
    tick(2)
    assert fates(*jobs) == [(State.RUNNING, 0)] * 3
    assert all(map(lifecycle.renew, (healthy, seated)))
    settings.ARENA_LEASE_SECONDS = 0
    tick()
    assert fates(*jobs) == [(State.RUNNING, 0), (State.RUNNING, 0), (State.QUEUED, 1)]
    expire(seated)
    tick(2)
    assert fates(seated) == [(State.QUEUED, 1)]


@on_postgresql
@pytest.mark.parametrize("scheduler_is_new", [True, False])
def test_workers_can_renew_after_an_outage_that_nobody_saw(database, long_up, scheduler_is_new):
    make_set(), make_set()
    healthy, dead = claim(), claim()
    tick(0 if scheduler_is_new else 1)
    expire(healthy, dead)
    tick()
    assert lifecycle.renew(healthy)
    tick()
    assert fates(healthy, dead) == [(State.RUNNING, 0), (State.QUEUED, 1)]


@on_postgresql
def test_a_quick_loop_leaves_workers_time_to_renew(database, long_up, monkeypatch):
    make_set()
    expire(job := claim())
    clock = mock.Mock()
    monkeypatch.setattr(scheduler, "time", clock)
    for now, fate in ((0, (State.RUNNING, 0)), (2.5, (State.RUNNING, 0)), (5, (State.QUEUED, 1))):
        clock.monotonic.return_value = now
        scheduler.tick(ladder=False, in_loop=True)
        assert fates(job) == [fate]


@on_postgresql
def test_a_challenge_that_waits_for_the_database_is_not_cut_off(database):
    make_set(purpose="challenge")
    expire(waiting := claim())
    MatchSet.objects.update(started_at=Now() - timedelta(hours=1))
    tick()
    assert fates(waiting) == [(State.RUNNING, 0)]


@on_postgresql
def test_an_outage_is_not_held_against_a_remote_bots_season_set(refusing):
    make_set([make_remote()[0], *[make_version()] * 3], purpose="season")
    job, worker = claim(), LobbyWorker("worker")
    matches = RemoteMatches(None, lambda write: write())

    def play_when_refused(*arguments):
        with refusing():
            connection.close()
            return RemoteMatches.play_season_set(matches, *arguments)

    with (
        mock.patch.object(matches, "play_season_set", play_when_refused),
        mock.patch.object(worker, "_rest"),
    ):
        worker._play_season_set(matches, job, 0, threading.Event())
    assert fates(job) == [(State.QUEUED, 0)]


@on_postgresql
def test_a_remote_bot_is_not_absent_while_its_token_cannot_be_checked(refusing, monkeypatch):
    monkeypatch.setattr(remote_links, "_PROBE_SECONDS", 0.02)
    monkeypatch.setattr(threads, "_pool", pool := ThreadPoolExecutor(1))

    async def until(condition):
        await asyncio.to_thread(wait_for, condition, pause=0.02)

    async def serve():
        presence = asyncio.create_task(Sockets().show_presence())
        await until(lambda: links.seconds_away(7, 0))
        with refusing():
            await threads.in_thread(connections.close_all)
            await until(lambda: not links.seconds_away(7, 0))
        presence.cancel()

    with pool, remote_links.Links("127.0.0.1", 0, 2) as links:
        lobby.hold("lobby", host="127.0.0.1", port=links.server_address[1], key=links.key)
        threading.Thread(target=links.serve_forever, args=(0.01,)).start()
        try:
            asyncio.run(serve())
        finally:
            links.shutdown()
