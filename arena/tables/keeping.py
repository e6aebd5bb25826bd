"""Puts a finished table's match into the records of its people."""

import logging
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet

from tile_arena.arena.history.models import Holder, Kind, PlayedSeat
from tile_arena.arena.history.services import keep_match
from tile_arena.arena.tables.live_match import LiveMatch
from tile_arena.arena.tables.models import LiveTable, Person
from tile_arena.engine.errors import EngineError

logger = logging.getLogger(__name__)

_MOST_STAND_INS = 0.1
"""If a bot made a greater share of a person's moves, the result is not their own."""


def keep(live: LiveMatch, at: datetime) -> None:
    """In a transaction that has locked the table's row. Somebody who left early gets it too."""
    table = live.table
    people = {person.place: person for person in Person.objects.filter(table=table)}

    def seat(place: int) -> PlayedSeat:
        player = table.players[place]
        if person := people.get(place):
            holder = Holder(person.user_id, person.visitor, table.address)
            return PlayedSeat(
                kind=Kind.PERSON, name=person.name, character=player.character, **holder.fields
            )
        if player.version is not None:
            return PlayedSeat(kind=Kind.UPLOADED, name=player.name, number=player.number)
        return PlayedSeat(kind=Kind.HOUSE, name=player.level, character=player.character)

    seats = [seat(place) for place in live.match.seating]
    for number, each in enumerate(seats):
        faults = [answer.fault for answer in live.answers if answer.seat == number]
        each.stand_ins = [n for n, fault in enumerate(faults) if fault]
        each.counts = len(each.stand_ins) <= _MOST_STAND_INS * len(faults)
    keep_match(table.key, live.game, live.game.rule_book.load(table.rules), live.match, seats, at)
    LiveTable.objects.filter(pk=table.pk).update(kept=True)


def keep_finished(tables: QuerySet[LiveTable], most: int | None = None) -> None:
    """Those that ended under a release which had no records, the oldest first."""
    unkept = tables.filter(over=True, kept=False)
    for pk in list(unkept.order_by("moved_at").values_list("pk", flat=True)[:most]):
        with transaction.atomic():
            row = LiveTable.objects.filter(pk=pk, kept=False)
            if not (table := row.select_for_update().first()):
                continue
            try:
                live = LiveMatch(table)
                live.catch_up(table)
            except EngineError as error:
                logger.error("The match of %s cannot be kept: %s", table, error)
                row.update(kept=True)
            else:
                keep(live, table.moved_at)
