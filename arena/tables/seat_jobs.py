"""The jobs that run a live table's uploaded bots. `workers.runner.table_worker` plays them."""

from collections.abc import Iterable
from enum import StrEnum

from django.db import transaction

from tile_arena.arena.bots.models import Version
from tile_arena.arena.core import news
from tile_arena.arena.jobs import lifecycle, needs
from tile_arena.arena.jobs.models import State, Worker
from tile_arena.arena.tables.models import LiveTable, Player, SeatJob
from tile_arena.engine.game import Game
from tile_arena.engine.games import get_game

TOPIC = "seat jobs"
"""Of the news that one has been queued."""


class Delay(StrEnum):
    """Why an uploaded bot does not move."""

    NO_WORKER = "no_worker"
    NO_SANDBOX = "no_sandbox"
    NO_RUNTIME = "no_runtime"
    NO_ROOM = "no_room"
    FAILED = "failed"
    THINKING = "thinking"


def _needs(game: Game, players: Iterable[Player]) -> str:
    versions = Version.objects.filter(pk__in=[p.version for p in players if p.needs_worker])
    return needs.job_needs(game, versions.values_list("runtime", flat=True))


def request_bots(table: LiveTable) -> None:
    """In a transaction that has locked the table's row."""
    bots = [player for player in table.players if player.needs_worker]
    if bots and not SeatJob.objects.filter(table=table).exists():
        wanted = _needs(get_game(table.game), bots)
        # An address with many tables queues behind those with few.
        held = SeatJob.objects.filter(table__address=table.address).count() if table.address else 0
        SeatJob.objects.create(table=table, seats=len(bots), needs=wanted, priority=held)
        news.publish(TOPIC)


def release(job: SeatJob) -> bool:
    """The bots have been stopped. If one is to move after all, the table joins the queue's end."""
    with transaction.atomic():
        table = LiveTable.objects.select_for_update().filter(pk=job.table_id).first()
        if table and lifecycle.finish(job):
            SeatJob.objects.filter(pk=job.pk).delete()
            if table.awaits_bot:
                request_bots(table)
            return True
    return False


def missing_worker_reason(game: Game, players: list[Player]) -> Delay | None:
    """Why no running worker could seat these players, if none could."""
    if not any(player.needs_worker for player in players):
        return None
    offers = [set(offer) for offer in Worker.objects.alive().values_list("abilities", flat=True)]
    if not offers:
        return Delay.NO_WORKER
    if not any(needs.SANDBOX in offer for offer in offers):
        return Delay.NO_SANDBOX
    wanted = _needs(game, players)
    return Delay.NO_RUNTIME if all(needs.missing(wanted, offer) for offer in offers) else None


def delay_reason(table: LiveTable) -> Delay:
    """For a table that waits for an uploaded bot."""
    state = SeatJob.objects.filter(table=table).values_list("state", flat=True).first()
    if state == State.RUNNING:
        return Delay.THINKING
    if state == State.PARKED:
        return Delay.FAILED
    return missing_worker_reason(get_game(table.game), table.players) or Delay.NO_ROOM
