"""The scheduler's work for seasons: closing entry, starting rounds and finishing."""

import logging

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from tile_arena.arena.competitions.knockout import FINAL
from tile_arena.arena.competitions.models import (
    Action,
    Entrant,
    Phase,
    Round,
    Season,
    uncounted_sets,
)
from tile_arena.arena.competitions.services import announcing, stages
from tile_arena.arena.competitions.services.base import (
    locked,
    record_scheduler_action,
    sets_of,
)
from tile_arena.arena.competitions.services.creating import open_next
from tile_arena.arena.competitions.services.entry import close_entry
from tile_arena.arena.competitions.services.rounds import open_league_round, open_stage
from tile_arena.arena.competitions.services.standings import count_results, update_standings
from tile_arena.arena.core.errors import Conflict
from tile_arena.arena.jobs import lifecycle
from tile_arena.arena.jobs.database import is_outage
from tile_arena.arena.jobs.models import PENDING, State
from tile_arena.engine.messages import msg

logger = logging.getLogger(__name__)


def _seasons_with_work() -> QuerySet[Season]:
    links = uncounted_sets(OuterRef("pk"))
    now = timezone.now()
    closing = Q(phase=Phase.ENTERING, closes_at__lte=now)
    news = Exists(links.filter(set__revision__gt=0))
    idle = ~Exists(links.filter(set__state__in=PENDING)) & Q(paused=False)
    due = Q(due_at=None) | Q(due_at__lte=now)
    running = Q(phase=Phase.RUNNING) & (news | idle & due)
    return Season.objects.filter(closing | running)


def tick() -> None:
    """Moves on each season that has something to do, each in a transaction of its own.

    What to do is read from the database under the season's lock, so a second tick at the same
    time finds it done, and one that is cut short leaves nothing behind.
    """
    # Looking before locking keeps a quiet tick from taking SQLite's one write lock.
    for pk in _seasons_with_work().values_list("pk", flat=True):
        try:
            with locked(Season(pk=pk)) as season:
                _advance_or_pause(season)
        except Exception as error:
            if is_outage(error):
                raise
            logger.exception("Season %s could not be moved on", pk)


def _advance_or_pause(season: Season) -> None:
    """A corrected season may need a version whose archive went after the season first ended."""
    try:
        with transaction.atomic():
            advance(season)
    except Conflict as error:
        season.refresh_from_db()
        if season.paused or not season.is_being_corrected:
            raise
        set_paused(season, True)
        record_scheduler_action(season, Action.PAUSED, reason=str(error))


def set_paused(season: Season, paused: bool) -> None:
    season.paused = paused
    season.save(update_fields=["paused"])
    lifecycle.hold(sets_of(season.table_sets), paused)


def advance(season: Season, *, corrected: bool = False) -> None:
    """Brings a locked season up to date. A pause stops neither its deadline nor its table."""
    if season.phase == Phase.ENTERING:
        if season.entry_is_open or not close_entry(season):
            return
        corrected = True
    if season.phase != Phase.RUNNING:
        return
    count = count_results(season, corrected)
    if count.changed or corrected:
        update_standings(season, count.added, refit=corrected or count.corrected)
    rounds = season.counted_rounds
    reopened = rounds.filter(number__in=count.changed).exclude(closed_at=None).exists()
    if reopened and stages.reconcile(season, count.changed):
        advance(season, corrected=True)
        return
    if season.paused:
        return
    busy = set(count.busy)
    for playing in rounds.filter(closed_at=None):
        if playing.stage:
            busy |= stages.extend_ties(season, playing, busy)
        if not playing.tables.filter(pk__in=busy).exists():
            _close(season, playing)
    if not busy:
        _start_next_round(season, rounds.count() + 1)


def _close(season: Season, played: Round) -> None:
    played.closed_at = timezone.now()
    played.save(update_fields=["closed_at"])
    if played.stage:
        stages.store_finishing_order(season, played)
    unplayed = uncounted_sets(season.pk).filter(table__round=played)
    if parked := unplayed.filter(set__state=State.PARKED).count():
        record_scheduler_action(
            season,
            Action.PASSED_OVER,
            played,
            msg("Sets that kept failing and are parked: {0}.", parked),
        )
    announcing.round_ended(season, played)


def _start_next_round(season: Season, number: int) -> None:
    config = season.config
    in_league = number <= config.rounds
    field = [] if in_league else stages.qualifiers(season, number)
    if not season.active_entrants.exists():
        record_scheduler_action(season, Action.CANCELLED, reason=msg("It has no entrants."))
        end(season, Phase.CANCELLED)
        return
    if not in_league and not field:
        _finish(season)
        return
    assert season.starts_at is not None
    due_at = config.after(season.starts_at, config.round_every, number - 1)
    season.due_at = due_at if due_at > timezone.now() else None
    season.save(update_fields=["due_at"])
    if season.due_at is None and in_league:
        open_league_round(season, number)
    elif season.due_at is None:
        open_stage(season, number, field)
    if season.kind == "bracket":
        update_standings(season)


def _finish(season: Season) -> None:
    update_standings(season, refit=True)
    season.champion = _champion(season)
    end(season, Phase.FINISHED)
    record_scheduler_action(season, Action.FINISHED, season.champion or "")
    if following := season.find_next():
        record_scheduler_action(following, Action.CORRECTED, season, _effect_on(following, season))
    elif season.config.repeat:
        following = open_next(season)
        record_scheduler_action(
            following, Action.CREATED, following.name, msg("It follows {0}.", season)
        )


def _effect_on(following: Season, corrected: Season) -> str:
    """The next season is never changed by a correction, so its audit trail says what differs."""
    rows = corrected.active_entrants.values_list("bot", "division", "move")
    earned = {bot: (division or 1) + move for bot, division, move in rows}
    carried = following.active_entrants.filter(bot__in=corrected.entrants.values("bot"))
    differing = [
        one.bot.name
        for one in carried.select_related("bot").order_by("id")
        if earned.get(one.bot_id) != (one.entered_division if one.version_id else one.division)
    ]
    if not differing:
        return msg("The correction changes no place in this season.")
    return msg(
        "By the corrected table, these would be in another division or not entered: {0}. "
        "This season was left as it was.",
        ", ".join(differing),
    )


def _champion(season: Season) -> Entrant | None:
    """Nobody, if no match could be played."""
    if not season.fitted_matches:
        return None
    if final := season.counted_rounds.filter(stage=FINAL).first():
        finalists = stages.remaining_slots(final)[final.tables.get().pk]
        return finalists[0].entrant if finalists else None
    table = season.active_entrants.order_by("division", "rank")
    return next((entrant for entrant in table if entrant.figures["matches"]), None)


def end(season: Season, phase: Phase) -> None:
    """Freezes the season. No set of its own can yield a match afterwards."""
    season.table_sets.filter(set__state=State.PARKED).update(lost=True)
    lifecycle.cancel(sets_of(season.table_sets))
    season.phase, season.paused, season.due_at = phase, False, None
    # A corrected season keeps its place among the past champions.
    first_end = season.acts.filter(action=Action.FINISHED).order_by("id").first()
    season.ended_at = first_end.at if first_end else timezone.now()
    season.save()
    announcing.season_ended(season, corrected=first_end is not None)
