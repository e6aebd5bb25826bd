import os
import threading
import time
from datetime import timedelta
from unittest import mock

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import OperationalError, connection
from django.db.models.functions import Now

from tests.factories import finish_set, make_set, make_version
from tests.servers.stores import Redis
from tile_arena.arena.bots.house import enrol_house_bots, house_version
from tile_arena.arena.bots.models import Bot, Version
from tile_arena.arena.core.storage import stored_name
from tile_arena.arena.jobs import broker
from tile_arena.arena.jobs.models import State
from tile_arena.arena.matches.models import MatchSet
from tile_arena.arena.operations import housekeeping, scheduler
from tile_arena.bots.okey.house import LEVELS

pytestmark = pytest.mark.usefixtures("database")


def states():
    return list(MatchSet.objects.order_by("id").values_list("state", flat=True))


def test_a_step_that_fails_does_not_stop_the_others(caplog, settings):
    settings.ARENA_LEASE_SECONDS = 0
    make_set()
    MatchSet.objects.update(state=State.RUNNING, lease_until=Now() - timedelta(seconds=1))
    with (
        mock.patch(
            "tile_arena.arena.competitions.services.progress.tick", side_effect=ZeroDivisionError
        ),
        mock.patch("tile_arena.arena.ratings.services.tick") as later,
    ):
        scheduler.tick()
        scheduler.tick()
    assert (states(), later.call_count) == ([State.QUEUED], 2)
    assert "competitions step failed" in caplog.text


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_after_an_outage_workers_get_one_more_lease_in_which_to_renew(settings):
    make_set()
    MatchSet.objects.update(state=State.RUNNING, lease_until=Now() - timedelta(seconds=1))
    scheduler.tick(ladder=False)
    with mock.patch(
        "tile_arena.arena.operations.scheduler.exclusive", side_effect=OperationalError
    ) as attempt:
        scheduler.tick(ladder=False)
    assert attempt.call_count == 1
    for lease, state in [(600, State.RUNNING), (0, State.QUEUED)]:
        settings.ARENA_LEASE_SECONDS = lease
        scheduler.tick(ladder=False)
        assert states() == [state]


def test_two_ticks_at_once_never_run_the_same_step():
    def second_scheduler():
        scheduler.tick(ladder=False)
        connection.close()

    def meanwhile():
        other = threading.Thread(target=second_scheduler)
        other.start()
        other.join()

    with mock.patch(
        "tile_arena.arena.competitions.services.progress.tick", side_effect=meanwhile
    ) as step:
        scheduler.tick(ladder=False)
    assert step.call_count == 1


def test_a_replaced_version_loses_its_queued_ladder_sets_but_not_a_seasons():
    old, *others = [make_version() for _ in range(4)]
    make_set([old, *others])
    make_set([old, *others], purpose="season")
    make_set([make_version(bot=old.bot), *others])
    scheduler.tick()
    assert states() == [State.CANCELLED, State.QUEUED, State.QUEUED]


def test_a_challenge_cannot_hold_a_worker_for_ever():
    for purpose, minutes in [("challenge", 31), ("challenge", 29), ("season", 31)]:
        running = MatchSet.objects.filter(pk=make_set(purpose=purpose).pk)
        running.update(state=State.RUNNING, started_at=Now() - timedelta(minutes=minutes))
    scheduler.tick(ladder=False)
    assert states() == [State.CANCELLED, State.RUNNING, State.RUNNING]


def test_an_overdue_ab_test_set_is_cancelled_unless_it_has_one_deal():
    for deals in (2, 1):
        make_set(purpose="comparison", deals=deals)
    MatchSet.objects.update(state=State.RUNNING, started_at=Now() - timedelta(minutes=31))
    scheduler.tick(ladder=False)
    assert states() == [State.CANCELLED, State.RUNNING]


@pytest.mark.parametrize("version", [0, 99])
def test_sets_queued_before_an_upgrade_or_a_downgrade_go_to_the_current_engine(version):
    match_set = make_set()
    MatchSet.objects.update(needs=f"riichi:{version}:0.0.0.0 sandbox runtime:python")
    scheduler.tick(ladder=False)
    assert MatchSet.objects.get().needs == match_set.needs


def test_a_house_bot_gets_a_new_version_only_when_its_revision_goes_up():
    assert Bot.objects.filter(house=True).count() == 8
    easy = LEVELS["easy"]
    with mock.patch.dict(LEVELS, easy=easy._replace(revision=easy.revision + 1)):
        enrol_house_bots()
        enrol_house_bots()
    enrol_house_bots()
    assert (Version.objects.count(), house_version("okey101", "easy").number) == (9, 2)


def test_notifications_do_not_pile_up_and_are_sent_again_when_lost(settings, caplog):
    with Redis() as redis, redis.client() as client:
        settings.REDIS_URL = redis.url
        make_set(), make_set()
        scheduler.tick(ladder=False)
        assert client.llen(broker.SETS) == 1
        redis.stop()
        make_set()
        assert "Cannot reach Redis" in caplog.text
        redis.start()
        scheduler.tick(ladder=False)
        scheduler.tick(ladder=False)
        assert (redis.client().llen(broker.SETS), states()) == (1, [State.QUEUED] * 3)


def test_housekeeping_deletes_only_old_files_that_a_known_row_does_not_name(storage):
    match_set = finish_set(make_set(), stderr="something")
    owner = match_set.entries.first().version.bot.owner

    def put(*name):
        return default_storage.save(stored_name(*name), ContentFile(b"x"))

    orphans = [put("sets", match_set.pk, "7.logs.gz"), put("archives", owner.pk, "lost")]
    kept = [match_set.logs, match_set.reports, put("sets", match_set.pk + 1, "1.logs.gz")]
    kept.append(put("archives", owner.pk, "named"))
    Version.objects.filter(bot__owner=owner).update(archive=kept[-1])
    long_ago = time.time() - housekeeping.GRACE.total_seconds() - 60
    for name in orphans + kept:
        os.utime(storage / name, (long_ago, long_ago))
    kept.append(put("sets", match_set.pk, "8.logs.gz"))
    housekeeping.clean_up()
    left = {str(path.relative_to(storage)) for path in storage.rglob("*") if path.is_file()}
    assert left == set(kept)


def test_an_idle_tick_makes_few_queries(django_assert_max_num_queries):
    make_set(purpose="season")
    scheduler.tick()
    with django_assert_max_num_queries(42):
        scheduler.tick()


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_an_outage_at_the_first_look_ends_the_tick_and_gives_one_more_lease():
    make_set()
    MatchSet.objects.update(state=State.RUNNING, lease_until=Now() - timedelta(seconds=1))
    away = mock.Mock(side_effect=OperationalError)
    scheduler.tick(ladder=False)
    with connection.execute_wrapper(away):
        scheduler.tick()
    scheduler.tick(ladder=False)
    assert (away.call_count, states()) == (1, [State.RUNNING])
