"""The queue of reviews, and the worker that does them."""

from datetime import timedelta

import pytest
from django.utils import timezone

from tests.arena.history.helpers import GUEST, keep, work
from tile_arena.arena.core.errors import OverQuota, TooLarge, Unavailable
from tile_arena.arena.history import reviews
from tile_arena.arena.history.models import Holder, Review
from tile_arena.arena.history.selectors import log_of
from tile_arena.arena.jobs import lifecycle
from tile_arena.arena.jobs.models import State
from tile_arena.arena.operations import housekeeping, scheduler
from tile_arena.engine.games import get_game
from tile_arena.workers.local.review import review_record
from tile_arena.workers.local.verdicts import stored_verdicts

pytestmark = pytest.mark.usefixtures("db", "storage")


def ask(visitor, address="here", data=b"x"):
    return reviews.review_file(Holder(None, visitor, address), "a.xml", data, 0)


def done(review):
    work()
    return Review.objects.get(pk=review.pk)


@pytest.mark.parametrize("game", ["riichi", "okey101"])
def test_a_stored_review_says_what_arena_review_says(game):
    match = keep("easy", GUEST, game=game)
    review = done(reviews.review_match(GUEST, match, 1))
    expected = review_record(log_of(match), 1, "hard")
    assert expected.differences
    found = stored_verdicts(get_game(game), log_of(match), 1, reviews.answers_of(review))
    assert found == expected.verdicts
    assert reviews.review_match(GUEST, match, 1) == review


def test_waiting_reviews_are_limited_and_a_busy_address_goes_last(monkeypatch):
    monkeypatch.setattr(reviews, "_MAX_PENDING_OF_AN_ADDRESS", 3)
    monkeypatch.setattr(reviews, "_MAX_PENDING", 4)
    first, second = ask("a"), ask("a")
    with pytest.raises(OverQuota, match="You have 2 reviews waiting"):
        ask("a", "elsewhere")
    third = ask("b")
    with pytest.raises(OverQuota, match="from your network"):
        ask("c")
    far = ask("d", "elsewhere")
    with pytest.raises(Unavailable, match="Too many reviews"):
        ask("e", "a third place")
    assert [reviews.waiting_ahead(each) for each in (first, far, second, third)] == [0, 1, 2, 3]
    assert [lifecycle.claim(Review, "w", ()) for _ in range(4)] == [first, far, second, third]


def test_old_and_surplus_reviews_go(monkeypatch):
    monkeypatch.setattr(reviews, "_MAX_KEPT_OF_AN_ADDRESS", 1)
    far, _, *latest = done(ask("d", "elsewhere")), *(done(ask("a")) for _ in range(3))
    assert set(Review.objects.all()) == {far, *latest}
    Review.objects.filter(pk=far.pk).update(created_at=timezone.now() - timedelta(days=8))
    housekeeping.clean_up()
    assert set(Review.objects.all()) == set(latest)


def test_a_record_that_is_bad_too_long_or_too_slow_is_given_up_with_the_reason(monkeypatch):
    match = keep(GUEST, game="riichi")
    log = log_of(match).encode()
    with pytest.raises(TooLarge, match="256 KiB"):
        ask("a", data=bytes(reviews.MAX_FILE_BYTES + 1))
    assert "not a record" in done(ask("a")).problem
    with monkeypatch.context() as limits:
        limits.setattr(reviews, "MAX_HANDS", 1)
        assert done(ask("a", data=log)).problem == "it has more than 1 hands"
        with pytest.raises(TooLarge, match="1 hands at most"):
            reviews.review_match(GUEST, match, 0)
    monkeypatch.setattr(reviews, "MAX_CPU_SECONDS", 0.001)
    slow = done(ask("a", data=log))
    assert (slow.problem, bytes(slow.file)) == ("it took more than 0.001 s of CPU time", b"")


def test_the_review_of_a_silent_worker_is_queued_again(settings):
    review = ask("a")
    lifecycle.claim(Review, "gone", ())
    Review.objects.update(lease_until=timezone.now() - timedelta(minutes=1))
    for _ in range(2):
        scheduler.tick(ladder=False, notices=False)
    review.refresh_from_db()
    assert (review.state, review.failures) == (State.QUEUED, 1)
