"""The queue, on SQLite and on PostgreSQL."""

import errno
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from unittest import mock

import pytest
from django.core.files.storage import default_storage
from django.db import OperationalError, connection
from django.db.models.functions import Now

from tests.factories import made_up_results, make_set, make_version
from tile_arena.arena.core.contract import Failure
from tile_arena.arena.jobs import lifecycle, needs
from tile_arena.arena.jobs.models import State
from tile_arena.arena.matches import files
from tile_arena.arena.matches.models import Match, MatchSet, Priority, Seat
from tile_arena.arena.matches.results import accept_result

pytestmark = pytest.mark.usefixtures("database")


def claim(worker="w", sandboxed=True, runtimes=("python",)):
    return lifecycle.claim(MatchSet, worker, needs.abilities(sandboxed, runtimes))


def let_time_pass():
    past = Now() - timedelta(seconds=1)
    MatchSet.objects.exclude(lease_until=None).update(lease_until=past)
    MatchSet.objects.exclude(retry_at=None).update(retry_at=past)


def stored(storage):
    """The files' names, less their random part."""
    return sorted(re.sub(r"-\w{24}", "", path.name) for path in storage.rglob("*.gz"))


def test_sets_go_by_priority_and_then_by_age():
    order = [Priority.LADDER, Priority.SEASON, Priority.LADDER, Priority.SEASON]
    sets = [make_set(priority=priority) for priority in order]
    assert [claim() for _ in range(5)] == [sets[1], sets[3], sets[0], sets[2], None]


def test_a_worker_passes_over_what_it_cannot_run():
    torch = make_set([make_version(runtime="torch"), *[make_version()] * 3])
    newer = make_set()
    MatchSet.objects.filter(pk=newer.pk).update(needs=newer.needs.replace("riichi:", "riichi:9"))
    plain = make_set()
    assert claim(sandboxed=False) is None
    assert [claim(), claim()] == [plain, None]
    assert [claim(runtimes=["python", "torch"]) for _ in range(2)] == [torch, None]


def test_many_workers_at_once_play_each_set_exactly_once():
    versions = [make_version() for _ in range(4)]
    sets = [make_set(versions[n % 4 :] + versions[: n % 4]) for n in range(30)]

    def work(name):
        done = []
        while job := claim(name):
            assert accept_result(job, made_up_results(job))
            done.append(job.pk)
        connection.close()
        return done

    with ThreadPoolExecutor(4) as pool:
        done = [pk for part in pool.map(work, "abcd") for pk in part]
    assert sorted(done) == [match_set.pk for match_set in sets]
    assert (Match.objects.count(), Seat.objects.count()) == (120, 480)


def test_a_result_is_accepted_once_and_its_repeat_harms_nothing(storage):
    make_set()
    job = claim()
    results = made_up_results(job)
    assert [accept_result(job, results), accept_result(job, results)] == [True, False]
    assert [files.read_log(match) for match in Match.objects.order_by("id")] == [
        result.log for result in results
    ]
    assert stored(storage) == [f"{job.pk}-1.logs.gz"]


def test_a_commit_that_is_tried_again_and_again_stores_its_files_once(storage):
    make_set()
    job = claim()
    results = made_up_results(job)
    for _ in range(3):
        full = mock.patch.object(lifecycle, "finish", side_effect=OperationalError("disk full"))
        with full, pytest.raises(OperationalError):
            accept_result(job, results)
    assert accept_result(job, results)
    assert stored(storage) == [f"{job.pk}-1.logs.gz"]


def test_a_store_that_fills_between_a_sets_two_files_keeps_neither(storage):
    make_set()
    job = claim()
    save, full = default_storage.save, OSError(errno.ENOSPC, "No space left on device")

    def save_logs_only(name, content):
        if "logs" not in name:
            raise full
        return save(name, content)

    with (
        mock.patch.object(default_storage, "save", save_logs_only),
        pytest.raises(OSError, match="space"),
    ):
        accept_result(job, made_up_results(job, stderr="something"))
    assert stored(storage) == []


def test_a_stale_worker_can_change_nothing(storage):
    make_set()
    stale = claim("slow")
    assert lifecycle.release_expired(MatchSet, Now()) == 0
    let_time_pass()
    assert lifecycle.release_expired(MatchSet, Now()) == 1
    fresh = claim("quick")
    assert not lifecycle.renew(stale)
    lifecycle.hand_back(stale)
    lifecycle.fail(stale, "late")
    assert not accept_result(stale, made_up_results(stale))
    assert accept_result(fresh, made_up_results(fresh, lambda *_: (4, 3, 2, 1)))
    assert fresh.entries.first().places == [0, 0, 0, 4]
    assert stored(storage) == [f"{fresh.pk}-2.logs.gz"]


def test_a_renewed_lease_is_not_released():
    make_set()
    job = claim()
    let_time_pass()
    assert lifecycle.renew(job)
    assert lifecycle.release_expired(MatchSet, Now()) == 0


def test_a_set_that_keeps_failing_is_parked_and_blocks_nothing(settings):
    settings.ARENA_MAX_ATTEMPTS = 3
    bad = make_set()
    for _ in range(3):
        lifecycle.fail(claim(), "broken \0 \ud800")
        assert claim() is None, "it must wait before its next attempt"
        let_time_pass()
    bad.refresh_from_db()
    assert (bad.state, bad.failures, bad.last_failure) == (State.PARKED, 3, "broken  ?")
    good = make_set()
    assert [claim(), claim()] == [good, None]
    assert lifecycle.retry(MatchSet.objects.all()) == 1
    assert claim() == bad


def test_handing_back_is_no_failure():
    make_set()
    for _ in range(8):
        lifecycle.hand_back(claim())
    assert claim().failures == 0


def test_a_cancelled_set_takes_no_result_and_a_done_one_stays_done():
    make_set(), make_set()
    done, running = claim(), claim()
    accept_result(done, made_up_results(done))
    assert lifecycle.cancel(MatchSet.objects.all()) == 1
    assert not lifecycle.renew(running)
    assert not accept_result(running, made_up_results(running))
    assert set(Match.objects.values_list("set", flat=True)) == {done.pk}


def test_a_held_set_waits_until_it_is_let_go():
    match_set = make_set()
    lifecycle.hold(MatchSet.objects.all())
    assert claim() is None
    lifecycle.hold(MatchSet.objects.all(), False)
    assert claim() == match_set


def test_nothing_counts_until_the_log_is_stored(storage):
    make_set()
    job = claim()
    storage.write_text("a file where the store's folder should be")
    with pytest.raises(OSError, match=r"[Dd]irectory"):
        accept_result(job, made_up_results(job))
    assert (MatchSet.objects.get().state, Match.objects.count()) == (State.RUNNING, 0)


def test_a_result_with_a_match_missing_or_doubled_is_a_failure():
    make_set()
    job = claim()
    results = made_up_results(job)
    for wrong in (results[:3], [*results[:3], results[0]]):
        with pytest.raises(Failure, match="4 matches, once each"):
            accept_result(job, wrong)
