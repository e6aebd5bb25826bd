"""Trials: recording the verdict on an upload, and explaining why one is waiting."""

from django.db import transaction
from django.db.models import Q

from tile_arena.arena.bots.models import PASSED, TRIALS, Bot, Status, Trial, Version
from tile_arena.arena.bots.reports import Report, pack_report, unpack_report
from tile_arena.arena.bots.services import end_retirement, lock_owner, tell_owner
from tile_arena.arena.core import contract
from tile_arena.arena.core.errors import OverQuota
from tile_arena.arena.core.storage import read_stored
from tile_arena.arena.jobs import lifecycle
from tile_arena.arena.jobs.database import storable
from tile_arena.arena.jobs.models import State, Worker
from tile_arena.arena.jobs.outputs import stored_outputs
from tile_arena.arena.jobs.workers import missing_abilities
from tile_arena.engine.messages import map_values, msg


def accept_verdict(trial: Trial, verdict: contract.Trial) -> bool:
    """Records what the holder of a claim found. False if the claim is no longer good."""
    version, seat, pieces = trial.version, verdict.seat, trial_files(verdict)
    with stored_outputs(trial, TRIALS, pieces) as stored, transaction.atomic():
        lock_owner(version.bot)
        output, size = storable(verdict.build_output), len(pieces.get("report", b""))
        accepted = lifecycle.finish(trial, build_output=output, report_size=size, **stored)
        if accepted:
            version.problems = [map_values(problem, storable) for problem in verdict.problems]
            version.status = Status.REJECTED if verdict.problems else _status_after_passing(version)
            version.seconds_per_match = seat.held_seconds if seat else None
            version.start_seconds = seat.kept_start_seconds if seat else 0
            version.packages = verdict.packages
            costs = ["seconds_per_match", "start_seconds"]
            version.save(update_fields=["status", "problems", "packages", *costs])
            if verdict.problems:
                tell_owner(version.bot, msg("{0} was rejected.", version))
    return accepted


def trial_files(verdict: contract.Trial) -> dict[str, bytes]:
    match, seat = verdict.match, verdict.seat
    return {"log": match.log, "report": pack_report(seat)} if match and seat else {}


def _status_after_passing(version: Version) -> Status:
    """Trials can end at any time, but the owner's later upload or choice always wins.

    It brings a retired bot back, or adds to `version.problems` why it cannot.
    """
    bot = Bot.objects.get(pk=version.bot_id)
    later = Q(number__gt=version.number, status__in=PASSED) | Q(pk=version.pk, overruled=True)
    if bot.owner is None or bot.versions.filter(later).exists():
        return Status.INACTIVE
    try:
        end_retirement(bot.owner, bot)
    except OverQuota as full:
        version.problems.append(msg("It passed, but its bot stays retired. {0}", full.args[0]))
        return Status.INACTIVE
    bot.versions.filter(status=Status.ACTIVE).update(status=Status.INACTIVE)
    return Status.ACTIVE


def trial_report(trial: Trial) -> Report:
    """The caller checks `bot.owned_by`."""
    return unpack_report(read_stored(trial.report)) if trial.report else Report()


def why_waiting(version: Version) -> str:
    """Why a version that is being checked has no verdict yet. Empty for any other."""
    if version.status != Status.CHECKING:
        return ""
    trial = version.trial
    if trial.state == State.RUNNING:
        return "It is playing its trial."
    if trial.state == State.PARKED:
        return "The arena failed to run its trial, through no fault of the bot. Tell the operator."
    if not Worker.objects.alive().exists():
        return "No worker is running. The operator can start one with `arena worker`."
    if missing_abilities([trial.needs]):
        return f"No running worker has a sandbox with the runtime {version.runtime}."
    return "It is waiting for a worker."
