"""A friends' table before its match: people join, choose seats and start. Also rematches."""

import secrets
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from tile_arena.arena.core import news
from tile_arena.arena.core.errors import Conflict, Forbidden, Refused
from tile_arena.arena.core.locks import exclusive
from tile_arena.arena.history.models import Holder
from tile_arena.arena.tables import pacing, services
from tile_arena.arena.tables.models import GUEST, NAME_LENGTH, LiveTable, Person, Player
from tile_arena.arena.tables.opponents import find_opponent
from tile_arena.bots.house import REFERENCE
from tile_arena.engine.game import SEATS
from tile_arena.engine.games import get_game
from tile_arena.engine.messages import msg

_HOST_ABSENCE = timedelta(minutes=1)
"""Long enough to send the link from another app."""


class _Started(Conflict):
    pass


def clean_name(text: str) -> str:
    """Raises `Refused`."""
    visible = "".join(c for c in text if c.isspace() or unicodedata.category(c)[0] != "C")
    name = unicodedata.normalize("NFC", " ".join(visible.split()))
    if not 0 < len(name) <= NAME_LENGTH:
        raise Refused(msg("Give a name of 1 to {0} characters.", NAME_LENGTH), "name")
    return name


def open_for_friends(table: LiveTable, host: Holder, name: str) -> LiveTable:
    """Stores a new table whose lineup is four bots. People take their places."""
    table.friends, table.started, table.seated = True, False, True
    return services.open_table(table, host, name=clean_name(name))


def join(key: str, holder: Holder, name: str, place: int | None = None) -> None:
    """Takes that place, or any that is free. Somebody who has a seat moves."""
    with _gathering(key) as table:
        free = set(range(SEATS)) - set(table.people.values_list("place", flat=True))
        own = services.people_of(holder).filter(table=table).first()
        if own and place in (None, own.place):
            return
        if place is not None and place not in free:
            raise Conflict(msg("That seat is taken."))
        if not free:
            raise Conflict(msg("This table is full."))
        place = min(free) if place is None else place
        if own:
            lineup = table.lineup
            lineup[own.place], lineup[place] = lineup[place], lineup[own.place]
            Person.objects.filter(pk=own.pk).update(place=place)
        else:
            services.check_quota(holder)
            services.add_person(table, holder, place, clean_name(name))


def remove(by: Person, person: int) -> None:
    """The host may remove anybody, and anybody themselves. The last to go closes the table."""
    with _gathering(by.table.key) as table:
        if person != by.pk and table.people.first() != by:
            raise _only_the_host()
        table.people.filter(pk=person).delete()
        if not table.people.exists():
            services.close(LiveTable.objects.filter(pk=table.pk))


def may_start(person: Person) -> bool:
    """The host is whoever has sat there longest. If they have gone, anybody with a seat may."""
    host = person.table.people.first()
    return host is not None and (host == person or host.seen_at < timezone.now() - _HOST_ABSENCE)


def note_waiting(table: LiveTable, holder: Holder) -> bool:
    """Their page is connected. Says whether they may start the match."""
    own = services.people_of(holder).filter(table=table)
    own.update(seen_at=timezone.now())
    return any(map(may_start, own))


def start(by: Person) -> None:
    with suppress(_Started), _gathering(by.table.key) as table:
        if not may_start(by):
            raise _only_the_host()
        _start(table)


def rematch(person: Person, holder: Holder) -> LiveTable:
    """Seats them as before at the next table, which starts once all who stayed have come."""
    old = person.table
    if not old.over:
        raise Conflict(msg("The match is not over yet."))
    with exclusive(services.OPENING, wait=True), transaction.atomic():
        if not (new := LiveTable.objects.filter(previous=old, over=False).first()):
            new = services.open_table(_next_table(old), holder, person.place, person.name)
            LiveTable.objects.filter(pk=old.pk).update(rematch=new)
    with suppress(_Started), _gathering(new.key) as table:
        taken = table.people.filter(place=person.place).exists()
        if not services.people_of(holder).filter(table=table).exists():
            join(table.key, holder, person.name, None if taken else person.place)
        if table.people.count() >= old.people.filter(left=False).count():
            _start(table)
        news.publish(old.topic)
    return new


def _next_table(old: LiveTable) -> LiveTable:
    """Each uploaded bot plays with its present version, and a free seat at the table's level."""
    game = get_game(old.game)
    level = next((each.level for each in old.players if each.level and not each.version), REFERENCE)
    players = [
        (not each.is_visitor and find_opponent(game, each.name, each.character))
        or Player(level, each.character, level)
        for each in old.players
    ]
    table = services.new_table(game, game.rule_book.load(old.rules), players)
    for name in ("friends", "seated", "turn_seconds", "bank_seconds", "claim_seconds"):
        setattr(table, name, getattr(old, name))
    table.started = False
    return table


@contextmanager
def _gathering(key: str) -> Iterator[LiveTable]:
    with transaction.atomic():
        table = LiveTable.objects.select_for_update().filter(key=key).first()
        if table is None:
            raise services.closed_table()
        if table.started:
            raise _Started(msg("The match has already started."))
        yield table
        LiveTable.objects.filter(pk=table.pk).update(
            lineup=table.lineup, revision=F("revision") + 1, moved_at=timezone.now()
        )
        news.publish(table.topic)


def _only_the_host() -> Forbidden:
    return Forbidden(msg("Only the host can do that."))


def _start(table: LiveTable) -> None:
    """Everybody keeps their neighbours, and a lot decides who plays first."""
    turned = secrets.randbelow(SEATS) if table.friends else 0
    taken = set(table.people.values_list("place", flat=True))
    players = [
        Player(GUEST, player.character) if place in taken else player
        for place, player in enumerate(table.players)
    ]
    table.lineup = [players[place - turned]._asdict() for place in range(SEATS)]
    # In two steps, since no two people may have one place even for a moment.
    table.people.update(place=F("place") + SEATS + turned, seen_at=timezone.now())
    table.people.update(place=F("place") % SEATS)
    table.started = True
    table.save(update_fields=["lineup", "started"])
    services.change(services.load(table), pacing.advance)
