"""Knock-out stages: ties, finishing orders, and who qualifies."""

from collections.abc import Collection, Mapping, Sequence

from tile_arena.arena.competitions import knockout
from tile_arena.arena.competitions.models import EntryStatus, Round, Season, Slot
from tile_arena.arena.competitions.points import Tally
from tile_arena.arena.competitions.services.rounds import (
    SetQueuer,
    discard_stages,
    player_of,
    slots_by_table,
)
from tile_arena.arena.core.bulk import save_all
from tile_arena.engine.messages import msg

_CORRECTED = msg("A corrected result changed who had come through.")


def qualifiers(season: Season, number: int) -> list[knockout.Contender]:
    """Who has earned a place in round `number`. The next best moves up for one who has left."""
    config = season.config
    if number == config.rounds + 1:
        playing = season.active_entrants.select_related("bot")
        ranked = list(playing.order_by(*(("division", "rank") if config.rounds else ["seed"])))
        ranked = ranked[: config.knockout_field(len(ranked))]
        return [knockout.Contender(player_of(one), seed) for seed, one in enumerate(ranked, 1)]
    last = season.counted_rounds.get(number=number - 1)
    if last.stage == knockout.FINAL:
        return []
    remaining = remaining_slots(last)
    field = [_contender(slot, 0, None) for slot in remaining[None]]
    for table in last.tables.all():
        through = remaining[table.pk][: knockout.ADVANCE]
        field += [_contender(slot, place, table.number) for place, slot in enumerate(through, 1)]
    return field


def remaining_slots(stage: Round) -> Mapping[int | None, list[Slot]]:
    """By the table's id, in finishing order once there is one."""
    slots = stage.slots.filter(entrant__status=EntryStatus.ENTERED)
    return slots_by_table(slots.select_related("entrant__bot").order_by("finish", "seed"))


def _contender(slot: Slot, last_place: int, table: int | None) -> knockout.Contender:
    return knockout.Contender(player_of(slot.entrant), slot.seed or 0, last_place, table)


def extend_ties(season: Season, stage: Round, busy: Collection[int]) -> set[int]:
    """Gives extra deals, once, to each finished table that is tied. Returns those tables' ids."""
    if not season.config.tie_deals:
        return set()
    cut = knockout.places_through(stage.stage)
    over = stage.tables.filter(extended=False).exclude(pk__in=busy).order_by("number")
    remaining = stage.slots.filter(table__in=over, entrant__status=EntryStatus.ENTERED)
    playing = slots_by_table(remaining)
    tied = [table for table in over if knockout.is_tied(_results(season, playing[table.pk]), cut)]
    if tied:
        seated = slots_by_table(stage.slots.filter(table__in=tied))
        queuer = SetQueuer(season, [slot.entrant_id for one in tied for slot in seated[one.pk]])
        for table in tied:
            queuer.deal(table, seated[table.pk], extra=True)
        queuer.save()
        stage.tables.filter(pk__in=[table.pk for table in tied]).update(extended=True)
    return {table.pk for table in tied}


def store_finishing_order(season: Season, stage: Round) -> None:
    """Stores the finishing order at each table."""
    seated = stage.slots.exclude(table=None)
    for slots in slots_by_table(seated).values():
        order = knockout.finishing_order(_results(season, slots))
        for slot in slots:
            slot.finish = order.index(slot.entrant_id) + 1
    save_all(Slot, seated, ["finish"])


def _results(season: Season, slots: Sequence[Slot]) -> list[knockout.Result]:
    points = season.config.points.points
    return [
        knockout.Result(
            slot.entrant_id,
            slot.seed or 0,
            points(Tally.load(slot.tally)),
            points(Tally.load(slot.extra_tally)),
        )
        for slot in slots
    ]


def reconcile(season: Season, changed: Collection[int]) -> bool:
    """Judges the knock-out again after results changed in these rounds, which were over.

    A stage stands unless somebody in it should not be there. True if any was taken back.
    """
    for stage in season.counted_rounds.exclude(stage=""):
        earned = {contender.player.key for contender in qualifiers(season, stage.number)}
        if stage.slots.filter(entrant__status=EntryStatus.ENTERED).exclude(entrant__in=earned):
            discard_stages(season, stage.number, _CORRECTED)
            return True
        if stage.number in changed and stage.closed_at:
            if extend_ties(season, stage, ()):
                stage.closed_at = None
                stage.save(update_fields=["closed_at"])
                stage.slots.update(finish=None)
                discard_stages(season, stage.number + 1, _CORRECTED)
                return True
            store_finishing_order(season, stage)
    return False
