"""Challenges: unrated sets that an author asks for."""

from collections.abc import Sequence
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.db.models.functions import Now

from tile_arena.arena.accounts.models import User
from tile_arena.arena.bots.models import Version
from tile_arena.arena.bots.services import lock_owner, require_hosted
from tile_arena.arena.core.contract import count_repeats
from tile_arena.arena.core.disk import FreeSpace, require_space
from tile_arena.arena.core.errors import Conflict, Forbidden, OverQuota, Refused
from tile_arena.arena.jobs import lifecycle
from tile_arena.arena.jobs.models import PENDING, State
from tile_arena.arena.matches.models import CHALLENGE, COMPARISON, MatchSet, Priority
from tile_arena.arena.matches.services import deals_for, enqueue_set
from tile_arena.arena.matches.shares import user_share
from tile_arena.engine.game import SEATS
from tile_arena.engine.messages import msg
from tile_arena.engine.options import Rules

DEFAULT_DEALS = 4
_LONGEST_SECONDS = 600
_CUT_OFF = timedelta(seconds=3 * _LONGEST_SECONDS)


def challenge(
    user: User,
    version: Version,
    opponents: Sequence[Version],
    rules: Rules,
    deals: int | None = None,
) -> MatchSet:
    """One of the user's versions against one to three others, repeated to fill the table."""
    if not version.bot.owned_by(user):
        raise Forbidden(msg("Only the owner of {0} may challenge with it.", version.bot))
    if not 1 <= len(opponents) < SEATS:
        raise Refused(msg("Name one, two or three opponents."), "opponents")
    require_hosted(version, "bot")
    for opponent in opponents:
        require_hosted(opponent, "opponents")
    lineup = [version, *(list(opponents) * SEATS)[: SEATS - 1]]
    most = deals_for(lineup, _LONGEST_SECONDS)
    if deals is not None and deals > most:
        raise Refused(
            msg("At these bots' speed a challenge may have {0} deals at most.", most), "deals"
        )
    require_space(FreeSpace.ENOUGH)
    with transaction.atomic():
        lock_owner(version.bot)
        waiting = MatchSet.objects.filter(requested_by=user, purpose=CHALLENGE, state__in=PENDING)
        if waiting.count() >= settings.ARENA_MAX_CHALLENGES:
            limit = settings.ARENA_MAX_CHALLENGES
            raise OverQuota(
                msg("The limit is {0} unfinished challenges. Wait for one to end.", limit)
            )
        return enqueue_set(
            version.bot.game,
            rules,
            lineup,
            priority=Priority.CHALLENGE,
            purpose=CHALLENGE,
            share=user_share(user.pk),
            deals=min(DEFAULT_DEALS, most) if deals is None else deals,
            repeats=count_repeats([each.sha256 or each.pk for each in lineup]),
            requested_by=user,
        )


def cancel_challenge(user: User, match_set: MatchSet) -> None:
    if match_set.purpose != CHALLENGE or not (
        user.is_staff or match_set.requested_by_id == user.pk
    ):
        raise Forbidden(msg("Only a challenge can be cancelled, and only by whoever made it."))
    if not lifecycle.cancel(MatchSet.objects.filter(pk=match_set.pk)):
        raise Conflict(msg("That challenge has already ended."))


def cut_off_overdue_user_sets() -> None:
    """Options, or a bot that turns slow, can make a set far longer than it was sized to be.

    An A/B test's set of one deal is let finish, since the test could queue none smaller. One whose
    lease has run out may only be waiting for the database.
    """
    asked = Q(purpose=CHALLENGE) | Q(purpose=COMPARISON, deals__gt=1)
    old = MatchSet.objects.filter(asked, state=State.RUNNING, started_at__lt=Now() - _CUT_OFF)
    if (overdue := old.exclude(lease_until__lt=Now())).exists():
        lifecycle.cancel(overdue)
