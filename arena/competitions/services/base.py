"""What the services share: the season's lock and its audit trail."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import QuerySet

from tile_arena.arena.competitions.access import Actor, require_manager
from tile_arena.arena.competitions.fields import is_printable
from tile_arena.arena.competitions.models import LIVE, Act, Action, Phase, Season, Source, TableSet
from tile_arena.arena.core.errors import Conflict, Refused
from tile_arena.arena.matches.models import Match, MatchSet
from tile_arena.engine.messages import Message, msg

REASON_LENGTH = 500

_WRONG_PHASE = {
    Phase.ENTERING: msg("has not started"),
    Phase.RUNNING: msg("has already started"),
    Phase.FINISHED: msg("has finished, and its table is frozen until you open it for correction"),
    Phase.CANCELLED: msg("was cancelled"),
}


@contextmanager
def locked(season: Season) -> Iterator[Season]:
    """A transaction, and the season as it now is. On SQLite the transaction is itself the lock."""
    with transaction.atomic():
        yield Season.objects.select_for_update(no_key=True).get(pk=season.pk)


@contextmanager
def locked_for_manager(actor: Actor, season: Season, *phases: Phase) -> Iterator[Season]:
    with locked(season) as season:
        require_manager(actor, season)
        require_phase(season, *phases)
        yield season


def require_phase(season: Season, *phases: Phase) -> None:
    if phases == (Phase.FINISHED,) and season.phase in LIVE:
        raise Conflict(msg("{0} has not finished.", season))
    if season.phase not in phases:
        raise Conflict(msg("{0} {1}.", season, _WRONG_PHASE[Phase(season.phase)]))


def record_action(
    season: Season, actor: Actor, action: Action, subject: object = "", reason: str = ""
) -> None:
    """Adds what somebody did to the audit trail."""
    new_act(season, actor, action, subject, reason).save()


def new_act(season: Season, actor: Actor, action: Action, subject: object, reason: str) -> Act:
    """The same line, not yet saved."""
    reason = reason if isinstance(reason, Message) else " ".join(reason.split())
    if len(reason) > REASON_LENGTH or not is_printable(reason):
        raise Refused(msg("A reason is at most {0} printable characters.", REASON_LENGTH), "reason")
    source = Source.OPERATOR if actor is None else Source.USER
    act = Act(season=season, source=source, user=actor, action=action, reason=reason)
    act.subject, act.match = str(subject), subject if isinstance(subject, Match) else None
    return act


def record_scheduler_action(
    season: Season, action: Action, subject: object = "", reason: str = ""
) -> None:
    """Adds what happened by itself to the audit trail."""
    season.acts.create(source=Source.SCHEDULER, action=action, subject=str(subject), reason=reason)


def sets_of(links: QuerySet[TableSet]) -> QuerySet[MatchSet]:
    return MatchSet.objects.filter(pk__in=links.values("set_id"))
