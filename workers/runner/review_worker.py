"""The review worker, which reviews records for people and works out the luck of their matches.

It takes no other kind of job and does one at a time, so reviews neither wait for sets nor take a
worker from them. It runs only house bots, and so needs no sandbox.
"""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from tile_arena.arena.core import news
from tile_arena.arena.core.contract import Stopped
from tile_arena.arena.history import reviews
from tile_arena.arena.history.models import LuckJob, Review
from tile_arena.arena.history.selectors import log_of
from tile_arena.arena.history.services import accept_luck
from tile_arena.arena.jobs import lifecycle
from tile_arena.arena.jobs.database import release_connection
from tile_arena.bots.luck import match_luck
from tile_arena.engine.errors import BadRecord
from tile_arena.engine.game import Json, Move, Step
from tile_arena.engine.games import get_game
from tile_arena.engine.records import game_of
from tile_arena.workers.local.replay import replay_record
from tile_arena.workers.runner.claim_loop import ClaimLoop

_POLL_SECONDS = 5.0
"""News of a review wakes it sooner. Nobody waits for luck."""


class OutOfTime(Exception):
    """A job has used its CPU time."""


class ReviewWorker(ClaimLoop):
    """It must run in the main thread, where a signal can end a job that takes too long."""

    def __init__(self, name: str) -> None:
        super().__init__(name, [Review, LuckJob])

    def poll(self, seconds: float = _POLL_SECONDS) -> None:
        with news.subscribe(reviews.TOPIC, self._woken.set):
            super().poll(seconds)

    def work_once(self) -> bool:
        """One job of each kind, so that neither can keep the other waiting."""
        stop = threading.Event()
        if review := lifecycle.claim(Review, self.name, ()):
            self._run_job(review, stop, partial(_review, review, stop))
        if luck := lifecycle.claim(LuckJob, self.name, ()):
            self._run_job(luck, stop, partial(_luck, luck))
        return bool(review or luck)

    def _look_at_host(self) -> None:
        """No runtime or sandbox matters to it."""


def _review(review: Review, stop: threading.Event) -> Callable[[], bool]:
    answers: list[tuple[Json, object]] = []

    def hear(_: Step, suggested: Move, meta: object) -> None:
        if stop.is_set():
            raise Stopped
        answers.append((suggested.to_json(), meta))

    try:
        text = reviews.record_of(review)
        release_connection()
        with _cpu_limit(reviews.MAX_CPU_SECONDS):
            if game_of(text).verify(text).hands > reviews.MAX_HANDS:
                return partial(reviews.give_up, review, reviews.too_many_hands())
            replay_record(text, reviews.REVIEWER, seat=review.seat, hear=hear)
    except BadRecord as error:
        return partial(reviews.give_up, review, str(error))
    except OutOfTime:
        return partial(reviews.give_up, review, reviews.too_slow())
    return partial(reviews.accept_answers, review, answers)


def _luck(job: LuckJob) -> Callable[[], bool]:
    game, log = get_game(job.match.game), log_of(job.match)
    release_connection()
    with _cpu_limit(reviews.MAX_CPU_SECONDS):
        return partial(accept_luck, job, match_luck(game, log).rounded)


@contextmanager
def _cpu_limit(seconds: float) -> Iterator[None]:
    def expire(*_: object) -> None:
        raise OutOfTime

    before = signal.signal(signal.SIGPROF, expire)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)
