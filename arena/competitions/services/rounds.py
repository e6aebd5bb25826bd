"""Opening rounds: seating entrants at tables, and putting the tables' deals on the queue."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import groupby

from django.db.models import Max, QuerySet, Sum

from tile_arena.arena.bots.models import Status, Version
from tile_arena.arena.competitions import knockout, pairing
from tile_arena.arena.competitions.models import (
    Action,
    Entrant,
    EntryStatus,
    Round,
    Season,
    SeasonTable,
    Slot,
    TableSet,
)
from tile_arena.arena.competitions.seating import Player
from tile_arena.arena.competitions.services.base import (
    record_scheduler_action,
    sets_of,
)
from tile_arena.arena.core.bulk import BATCH
from tile_arena.arena.jobs import lifecycle
from tile_arena.arena.jobs.models import UNFINISHED, State
from tile_arena.arena.matches.models import SEASON, Priority
from tile_arena.arena.matches.services import SetBatch, deals_for, enqueue_set, void_sets
from tile_arena.arena.matches.shares import season_share
from tile_arena.engine.game import SEATS

_FILLERS = ("normal", "easy", "hard", "random")


class SetQueuer:
    """Queues one season's sets, in batches. Call `save` at the end."""

    def __init__(self, season: Season, among: Collection[int] | None = None) -> None:
        """It can seat the entrants with these ids, or by default any."""
        self.season = season
        self._rules = season.rule_set
        pinned = season.entrants.exclude(version=None).defer("figures", "tally")
        pinned = pinned.select_related("bot", "version__bot")
        pinned = pinned if among is None else pinned.filter(pk__in=among)
        self.entrants = {entrant.pk: entrant for entrant in pinned.order_by("lot")}
        house = Version.objects.filter(bot__house=True, bot__game=season.game, status=Status.ACTIVE)
        levels = {version.bot.name: version for version in house.select_related("bot")}
        self._fillers = [levels[level] for level in _FILLERS if level in levels]
        self._statuses = dict(season.entrants.filter(bot__house=True).values_list("bot", "status"))
        self._batch, self._links = SetBatch(), list[TableSet]()

    @cached_property
    def _history(self) -> pairing.History:
        """Who has fed whom. It is read once, and kept up to date."""
        history = pairing.History()
        dealt = self.season.table_sets.exclude(set__state=State.CANCELLED)
        for lineup, deals in dealt.values_list("lineup").annotate(Sum("set__deals")).iterator():
            history.record_deals(lineup, deals)
        return history

    def deal(self, table: SeasonTable, slots: Sequence[Slot], *, extra: bool = False) -> None:
        """Queues a table's deals, or its extra deals, in sets that each last about a minute."""
        config = self.season.config
        deals = (table.round.stage and config.playoff_deals) or config.deals
        keys = [slot.entrant_id for slot in sorted(slots, key=lambda slot: slot.pk)]
        lineup, versions = self._fill([*keys, *[None] * (SEATS - len(keys))])
        size = deals_for(versions)
        deals = config.tie_deals if extra else deals
        for order, share in pairing.deals_by_order(lineup, deals, self._history).items():
            ring = [lineup[index] for index in order]
            self._history.record_deals(ring, share)
            part = f"{'extra' if extra else 'main'}/{''.join(map(str, order))}"
            if table.replays:
                part = f"replay-{table.replays}/{part}"
            for first in range(0, share, size):
                # A deal's seed does not depend on how the deals were split into sets.
                labels = [f"{part}/{deal}" for deal in range(first, min(first + size, share))]
                link = TableSet(table=table, lineup=ring, chairs=list(order), extra=extra)
                self._queue(link, labels, [versions[index] for index in order])

    def deal_without_leavers(self, link: TableSet) -> None:
        """Queues a cancelled set's deals afresh, with a house bot for whoever has left."""
        chairs = link.chairs
        keys, by_chair = self._fill([link.lineup[chairs.index(chair)] for chair in range(SEATS)])
        lineup, versions = [keys[chair] for chair in chairs], [by_chair[chair] for chair in chairs]
        labels = [f"{link.label}/again/{deal}" for deal in range(link.set.deals)]
        again = TableSet(table=link.table, lineup=lineup, chairs=chairs, extra=link.extra)
        self._queue(again, labels, versions)

    def save(self) -> None:
        links, self._links = self._links, []
        self._batch.save()
        TableSet.objects.bulk_create(links)
        if self.season.paused:
            lifecycle.hold(sets_of(TableSet.objects.filter(pk__in=[link.pk for link in links])))

    def _fill(self, keys: pairing.Seats) -> tuple[list[int | None], list[Version]]:
        lineup = [key if key and self.entrants[key].plays else None for key in keys]
        seated = {key: v for key in lineup if key and (v := self.entrants[key].version)}
        taken = Counter(version.bot_id for version in seated.values())
        replaced = {self.entrants[key].bot_id for key in keys if key and key not in seated}

        def unfitness(filler: Version) -> tuple[bool, bool, int, bool]:
            """A second copy of a house bot at the table is better than one that has left."""
            status = self._statuses.get(filler.bot_id)
            left = status not in (None, EntryStatus.ENTERED)
            return left, filler.bot_id in replaced, taken[filler.bot_id], status is not None

        versions = []
        for key in lineup:
            versions.append(seated[key] if key else min(self._fillers, key=unfitness))
            taken[versions[-1].bot_id] += key is None
        return lineup, versions

    def _queue(self, link: TableSet, labels: Sequence[str], versions: Sequence[Version]) -> None:
        if not any(link.lineup):
            return
        season, table = self.season, link.table
        where = f"{table.round.number}/{table.round.attempt}/{table.number}"
        link.label = labels[0]
        link.set = enqueue_set(
            season.game,
            self._rules,
            versions,
            priority=Priority.SEASON,
            purpose=SEASON,
            share=season_share(season.pk),
            seeds=[season.derive_seed(f"deal/{where}/{label}") for label in labels],
            limits=season.config.limits,
            batch=self._batch,
        )
        self._links.append(link)
        if len(self._links) >= BATCH:
            self.save()


def player_of(entrant: Entrant) -> Player:
    return Player(entrant.pk, entrant.bot.owner_id)


def _meetings(season: Season) -> pairing.History:
    history = pairing.History()
    seated = season.slots.filter(round__stage="").exclude(table=None).order_by("table")
    for _, rows in groupby(seated.values_list("table", "entrant").iterator(), lambda row: row[0]):
        history.record([entrant for _, entrant in rows])
    return history


def slots_by_table(slots: QuerySet[Slot]) -> defaultdict[int | None, list[Slot]]:
    """By the table's id, in the order given. None has those who sit out."""
    found = defaultdict(list)
    for slot in slots:
        found[slot.table_id].append(slot)
    return found


def open_league_round(season: Season, number: int) -> None:
    queuer, history = SetQueuer(season), _meetings(season)
    swiss = season.config.is_swiss(number)
    field = [entrant for entrant in queuer.entrants.values() if entrant.plays]
    field.sort(key=lambda entrant: (entrant.division, entrant.rank if swiss else entrant.lot))
    tables: list[tuple[int | None, list[Slot]]] = []
    resting: list[Slot] = []
    for division, members in groupby(field, lambda entrant: entrant.division):
        pair = pairing.swiss_round if swiss else pairing.league_round
        paired = pair([player_of(entrant) for entrant in members], history)
        tables += [(division, [Slot(entrant_id=key) for key in keys]) for keys in paired.tables]
        resting += [Slot(entrant_id=key) for key in paired.resting]
    _open(queuer, number, "", tables, resting)


def open_stage(season: Season, number: int, field: Sequence[knockout.Contender]) -> None:
    def slots(contenders: Sequence[knockout.Contender]) -> list[Slot]:
        return [Slot(entrant_id=c.player.key, seed=c.seed, from_table=c.table) for c in contenders]

    drawn = knockout.draw(field)
    name = knockout.stage_name(len(field), first=number == season.config.rounds + 1)
    tables = [(None, slots(table)) for table in drawn.tables]
    queuer = SetQueuer(season, [one.player.key for table in drawn.tables for one in table])
    _open(queuer, number, name, tables, slots(drawn.byes))


def reopen_round(old: Round) -> None:
    """A discarded round's tables once more, with new deals."""
    seated = slots_by_table(old.slots.order_by("id"))

    def copies(table: int | None) -> list[Slot]:
        return [
            Slot(entrant_id=slot.entrant_id, seed=slot.seed, from_table=slot.from_table)
            for slot in seated[table]
        ]

    tables = [(table.division, copies(table.pk)) for table in old.tables.order_by("number")]
    _open(SetQueuer(old.season), old.number, old.stage, tables, copies(None))


def reopen_table(table: SeasonTable) -> None:
    """Deals one table afresh. What it had played moves to a discarded attempt of its round."""
    played = table.round
    past = _next_attempt(played.season, played.number, played.stage, discarded=True)
    copy = past.tables.create(number=table.number, division=table.division, extended=table.extended)
    slots = list(table.slots.order_by("id"))
    for slot in slots:
        slot.pk = None
    _seat(past, [(copy, slots)])
    table.links.update(table=copy)
    void_sets(sets_of(copy.links.all()))
    table.slots.update(tally={}, extra_tally={}, finish=None)
    table.extended, table.replays = False, table.replays + 1
    table.save(update_fields=["extended", "replays"])
    played.closed_at = None
    played.save(update_fields=["closed_at"])
    queuer = SetQueuer(played.season)
    queuer.deal(table, list(table.slots.all()))
    queuer.save()


def _next_attempt(season: Season, number: int, stage: str, discarded: bool = False) -> Round:
    last = season.rounds.filter(number=number).aggregate(last=Max("attempt", default=0))["last"]
    return season.rounds.create(number=number, attempt=last + 1, stage=stage, discarded=discarded)


def _open(
    queuer: SetQueuer,
    number: int,
    stage: str,
    tables: Sequence[tuple[int | None, list[Slot]]],
    resting: list[Slot],
) -> None:
    opened = _next_attempt(queuer.season, number, stage)
    seated = [
        (SeasonTable(round=opened, number=count, division=division), slots)
        for count, (division, slots) in enumerate(tables, 1)
    ]
    SeasonTable.objects.bulk_create([table for table, _ in seated], BATCH)
    _seat(opened, [*seated, (None, resting)])
    for table, slots in seated:
        queuer.deal(table, slots)
    queuer.save()


def _seat(opened: Round, tables: Sequence[tuple[SeasonTable | None, list[Slot]]]) -> None:
    for table, slots in tables:
        for slot in slots:
            slot.round, slot.table = opened, table
    Slot.objects.bulk_create([slot for _, slots in tables for slot in slots], BATCH)


def discard(rounds: QuerySet[Round]) -> None:
    """Nothing of these rounds will count: their sets are cancelled and their matches void."""
    void_sets(sets_of(TableSet.objects.filter(table__round__in=rounds)))
    rounds.update(discarded=True)


def discard_stages(season: Season, first: int, cause: str) -> None:
    """Takes back the knock-out from round `first` on, to be drawn again."""
    stages = season.counted_rounds.filter(number__gte=first).exclude(stage="")
    for stage in stages:
        record_scheduler_action(season, Action.DISCARDED, stage, cause)
    discard(stages)


def replace_entrant(season: Season, entrant: Entrant) -> None:
    """Replaces an entrant who left in its unplayed sets, so that the others lose no matches."""
    links = season.table_sets.filter(table__slots__entrant=entrant)
    # The lock keeps a worker from finishing a set between this look and its cancelling.
    unplayed = sets_of(links).filter(state__in=UNFINISHED).select_for_update(no_key=True)
    links = TableSet.objects.filter(set__in=list(unplayed.values_list("pk", flat=True)))
    lifecycle.cancel(sets_of(links))
    queuer = SetQueuer(season)
    for link in links.select_related("set", "table__round").order_by("id"):
        queuer.deal_without_leavers(link)
    queuer.save()
