"""Keeping a finished match, handing it to an account, and letting it go."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from tile_arena.arena.history.models import Holder, LuckJob, PlayedMatch, PlayedSeat, Review
from tile_arena.arena.jobs import lifecycle
from tile_arena.engine.game import SEATS, Game, Match
from tile_arena.engine.options import Rules
from tile_arena.engine.records import pack

_MAX_OF_AN_ADDRESS = 1000
"""Guests' seats. Some rules end a match in a move, so time alone would not bound their number."""
_MAX_OF_ALL_GUESTS = 100_000
_AT_ONCE = 200

_OF_A_GUEST = ~Q(visitor="")


def keep_match(
    key: str, game: Game, rules: Rules, match: Match, seats: Sequence[PlayedSeat], at: datetime
) -> None:
    """`seats` are unsaved, and say only who played. A repeat changes nothing."""
    first, *events = match.log()
    fields = {
        "game": game.name,
        "partners": not game.rated(rules),
        "hands": match.deals,
        "log": pack([first | {"names": [""] * SEATS}, *events]),
        "finished_at": at,
    }
    with transaction.atomic():
        kept, is_new = PlayedMatch.objects.get_or_create(key=key, defaults=fields)
        if not is_new:
            return
        results = zip(seats, match.places, match.scores, match.tallies(), strict=True)
        for number, (seat, place, score, tallies) in enumerate(results):
            seat.match, seat.seat = kept, number
            seat.place, seat.score, seat.tallies = place, score, tallies
        PlayedSeat.objects.bulk_create(seats)
        LuckJob.objects.create(match=kept)
        for seat in seats:
            if seat.user_id:
                _release(PlayedSeat.objects.filter(user=seat.user_id), settings.ARENA_KEEP_MATCHES)
            elif seat.address:
                guests = PlayedSeat.objects.filter(_OF_A_GUEST, address=seat.address)
                _release(guests, _MAX_OF_AN_ADDRESS)


def accept_luck(job: LuckJob, by_seat: Sequence[float]) -> bool:
    with transaction.atomic():
        if not lifecycle.finish(job):
            return False
        for seat, luck in enumerate(by_seat):
            PlayedSeat.objects.filter(match=job.match_id, seat=seat).update(luck=luck)
        LuckJob.objects.filter(pk=job.pk).delete()
    return True


def adopt(holder: Holder) -> None:
    """Moves what a browser holds as a guest to the account."""
    if not (holder.user and holder.visitor):
        return
    seats, reviews = (kind.objects.filter(visitor=holder.visitor) for kind in (PlayedSeat, Review))
    if not (seats.exists() or reviews.exists()):
        return
    with transaction.atomic():
        reviews.update(user=holder.user, visitor="")
        seats.update(user=holder.user, visitor="")


def forget_user(user: int) -> None:
    """A match that somebody else holds stays in their record, without this user's name."""
    Review.objects.filter(user=user).delete()
    seats = PlayedSeat.objects.filter(user=user)
    seats.update(name="")
    while _release(seats):
        pass


def expire() -> Iterator[None]:
    """Lets guests' old matches go, a few at each step."""
    guests = PlayedSeat.objects.filter(_OF_A_GUEST)
    days = timedelta(days=min(settings.ARENA_KEEP_GUEST_DAYS, 100_000))
    old = guests.filter(match__finished_at__lt=timezone.now() - days)
    while (days and _release(old)) or _release(guests, _MAX_OF_ALL_GUESTS):
        yield
    # Two who let go of one match at the same moment each leave it to the other.
    _delete_unheld(PlayedMatch.objects.all())


def _release(seats: QuerySet[PlayedSeat], but_latest: int = 0) -> bool:
    """Takes some of these from their holders. False if there were none."""
    beyond = seats.order_by("-pk").values_list("pk", "match")[but_latest : but_latest + _AT_ONCE]
    if not (found := dict(beyond)):
        return False
    with transaction.atomic():
        # Through `seats`, so that one which has just been adopted stays.
        seats.filter(pk__in=found).update(user=None, visitor="", address="")
        _delete_unheld(PlayedMatch.objects.filter(pk__in=found.values()))
    return True


def _delete_unheld(matches: QuerySet[PlayedMatch]) -> None:
    held = PlayedSeat.objects.filter(_OF_A_GUEST | Q(user__isnull=False), match=OuterRef("pk"))
    matches.exclude(Exists(held)).only("pk").delete()
