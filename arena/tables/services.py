"""Opening a table, storing its moves, and closing it."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from datetime import timedelta
from functools import partial
from itertools import groupby
from typing import TypeVar

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from tile_arena.arena.core import news
from tile_arena.arena.core.errors import Conflict, Missing, OverQuota, Refused, Unavailable
from tile_arena.arena.core.locks import exclusive
from tile_arena.arena.history import services as history
from tile_arena.arena.history.models import Holder
from tile_arena.arena.tables import keeping, pacing, seat_jobs
from tile_arena.arena.tables.live_match import LiveMatch
from tile_arena.arena.tables.models import LiveTable, Move, Person, Player, SeatJob
from tile_arena.bots.house import REFERENCE
from tile_arena.engine.chance import new_seed
from tile_arena.engine.errors import IllegalMove
from tile_arena.engine.game import Game
from tile_arena.engine.messages import msg
from tile_arena.engine.options import Rules

OPENING = "opening a table"
"""The lock under which tables are counted and stored."""

KEPT = timedelta(days=7)
"""How long a finished table stays open. Its match is in its people's records."""

_MAX_FINISHED = 1000
"""Of one address. Some rules end a match in a move, so time alone would not bound their number."""

_IDLE = timedelta(minutes=30)
"""Where there is no room, a table that has been idle so long gives way to a new one."""

_Result = TypeVar("_Result")


class StaleTable(Conflict):
    """Another request or worker has moved at the table since it was read, or closed it."""


def people_of(holder: Holder) -> QuerySet[Person]:
    own = Q(visitor=holder.visitor, user=None)
    return Person.objects.filter(own | Q(user=holder.user) if holder.user else own, left=False)


def adopt_guest(holder: Holder) -> None:
    """A guest has signed in, and their seats become the account's: one at each table."""
    seats = people_of(Holder(None, holder.visitor))
    seats.exclude(table__people__user=holder.user).update(user=holder.user)
    history.adopt(holder)


def friends_table(key: str) -> LiveTable | None:
    """What a link opens to somebody with no seat. A table of one person against bots is private."""
    return LiveTable.objects.filter(key=key, friends=True).first()


def closed_table() -> Missing:
    return Missing(msg("This table has been closed, or was opened in another browser."))


def new_table(game: Game, rules: Rules, players: Sequence[Player]) -> LiveTable:
    """Not stored yet."""
    return LiveTable(
        game=game.name,
        game_version=game.version,
        rules=rules.to_json(),
        seed=f"{new_seed():032x}",
        lineup=[player._asdict() for player in players],
    )


def open_table(table: LiveTable, holder: Holder, place: int = 0, name: str = "") -> LiveTable:
    """Stores a new table if there is room for it, and seats its first person."""
    with exclusive(OPENING, wait=True), transaction.atomic():
        if not settings.ARENA_MAX_TABLES:
            raise Unavailable(msg("This arena has no tables for people."))
        check_quota(holder)
        _make_room(holder.address)
        table.address = holder.address
        table.save()
        add_person(table, holder, place, name)
    return table


def open_alone(table: LiveTable, holder: Holder) -> LiveTable:
    """The first of its lineup is the person."""
    change(load(open_table(table, holder)), pacing.advance)
    return table


def add_person(table: LiveTable, holder: Holder, place: int, name: str) -> None:
    table.people.create(place=place, visitor=holder.visitor, user_id=holder.user, name=name)


def check_quota(holder: Holder) -> None:
    most = settings.ARENA_MAX_TABLES_A_VISITOR
    if people_of(holder).filter(table__over=False).count() >= most:
        raise OverQuota(
            msg("You may have {0} unfinished matches. Finish or leave one first.", most)
        )


def _make_room(address: str) -> None:
    tables, total = LiveTable.objects.filter(over=False), settings.ARENA_MAX_TABLES
    held, free = tables.filter(address=address).count(), total - tables.count()
    if address and held >= settings.ARENA_MAX_TABLES_AN_ADDRESS:
        if not _close_idle(tables.filter(address=address), address):
            raise OverQuota(msg("Too many tables are open from your network. Try again later."))
    elif held >= _share(free, total) and not _close_idle(tables, address):
        raise Unavailable(msg("Every table is taken. Try again in a few minutes."))
    if address:
        finished = LiveTable.objects.filter(over=True, address=address).order_by("-moved_at")
        if surplus := list(finished.values_list("pk", flat=True)[_MAX_FINISHED:]):
            close(LiveTable.objects.filter(pk__in=surplus[-100:]))


def _share(free: int, total: int) -> int:
    """How many tables one address may hold.

    Once half are taken it is a tenth of those that are free, so it takes many addresses to fill
    an arena, and the last tables go to addresses that have none.
    """
    return total if 2 * free >= total else min(max(free // 10, 1), free)


def _close_idle(tables: QuerySet[LiveTable], address: str) -> bool:
    """Closes an idle table of the address that holds most: this one, or one that holds more."""
    held = Counter(tables.values_list("address", flat=True))
    idle = tables.filter(moved_at__lt=timezone.now() - _IDLE)
    giving = idle.filter(address__in=[address, *(a for a in held if held[a] > held[address])])
    oldest_first = giving.order_by("moved_at").only("address")
    if chosen := max(oldest_first, key=lambda table: held[table.address], default=None):
        close(idle.filter(pk=chosen.pk))
    return chosen is not None


def load(table: LiveTable) -> LiveMatch:
    """As far as this reading of the table has it."""
    live = LiveMatch(table)
    _catch_up(live, table, table.people.all())
    return live


def refresh(live: LiveMatch) -> None:
    """Reads the table and its people in one statement, so that they agree."""
    people = list(Person.objects.filter(table=live.table.pk).select_related("table"))
    if not people:
        raise closed_table()
    _catch_up(live, people[0].table, people)


def _catch_up(live: LiveMatch, table: LiveTable, people: Iterable[Person]) -> None:
    if table.game_version > live.game.version:
        raise Unavailable(msg("This table needs a newer version of the arena. Try again shortly."))
    try:
        live.catch_up(table)
    except IllegalMove:
        why = msg("This version of the arena cannot continue this match. The table is kept.")
        raise Conflict(why) from None
    live.take_rows(table, people)


def change(live: LiveMatch, act: Callable[[LiveMatch], _Result]) -> _Result:
    """Has `act` change a draft of the table as it is now, does what is then due, and stores it.

    No lock is held while bots think, so if another is first, `act` is called again. If it raises,
    nothing has changed. Afterwards `live` is as the table is.
    """
    while True:
        refresh(live)
        draft = live.draft()
        pacing.excuse_downtime(draft)
        result = act(draft)
        pacing.advance(draft)
        try:
            save(draft)
        except StaleTable:
            continue
        live.replay(draft.answers[live.length :])
        live.take_rows(draft.table, draft.people.values())
        return result


def save(live: LiveMatch) -> None:
    """Stores the new moves and what else has changed, all or none. Raises `StaleTable`."""
    table, changed = live.table, live.changed_fields()
    answers = live.answers[table.length :]
    if not (answers or changed):
        return
    is_news = answers or any(fields.keys() != {"seen_at"} for fields in changed.values())
    now = changed.pop(None, {}) | {
        "revision": table.revision + 1,
        "length": live.length,
        "awaits_bot": bool(live.awaited),
        "over": live.match.over and not table.pause,
    }
    with transaction.atomic():
        if not LiveTable.objects.filter(pk=table.pk, revision=table.revision).update(**now):
            raise StaleTable(msg("The table has moved on."))
        Move.objects.bulk_create(
            Move(table=table, number=number, seat=seat, answer=move.to_json(), fault=fault)
            for number, (seat, move, fault) in enumerate(answers, table.length)
        )
        for fields, alike in groupby(changed, changed.__getitem__):
            Person.objects.filter(pk__in=list(alike)).update(**fields)
        if "lineup" in now:
            SeatJob.objects.filter(table=table).delete()
        if now["over"] and not table.over:
            keeping.keep(live, timezone.now())
        elif not now["over"] and (now["awaits_bot"] or answers or now.keys() & {"lineup", "deals"}):
            seat_jobs.request_bots(table)
        if is_news:
            news.publish(table.topic)
    vars(table).update(now)
    live.take_rows(table, live.people.values())


def stand_in(live: LiveMatch, versions: Iterable[int] | None = None) -> None:
    """A house bot plays on for these uploaded versions, or for all, to the end of the match."""
    table = live.table
    gone = {each.version for each in table.players} if versions is None else set(versions)
    if not table.over:
        table.lineup = [
            {**stored, "level": REFERENCE} if each.needs_worker and each.version in gone else stored
            for each, stored in zip(table.players, table.lineup, strict=True)
        ]


def replace_with_house_bots(table_id: int, versions: Collection[int] | None = None) -> None:
    if table := LiveTable.objects.filter(pk=table_id).first():
        with suppress(Refused):
            change(load(table), partial(stand_in, versions=versions))


def close(tables: QuerySet[LiveTable]) -> None:
    """Deletes them. Each is locked first, so that no move can arrive meanwhile."""
    with transaction.atomic():
        locked = list(tables.order_by("pk").select_for_update().only("key")[:500])
        closing = LiveTable.objects.filter(pk__in=[table.pk for table in locked])
        keeping.keep_finished(closing)
        closing.delete()
        for table in locked:
            news.publish(table.topic)


def clean_up() -> None:
    """Closes tables that are abandoned or long finished."""
    if not LiveTable.objects.exists():
        return
    now, tables = timezone.now(), LiveTable.objects.all()
    keeping.keep_finished(tables, most=10)
    due = tables.filter(over=False, moved_at__lt=now - timedelta(hours=settings.ARENA_TABLE_HOURS))
    due |= tables.filter(moved_at__lt=now - KEPT, kept=True)
    if due.exists():
        close(due)
