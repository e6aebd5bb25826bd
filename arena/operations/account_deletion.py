"""Deleting an account: what was private goes, and public results stay without the author."""

from axes.models import AccessAttempt
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q

from tile_arena.arena.accounts.client_identity import lock_out_name
from tile_arena.arena.accounts.models import User
from tile_arena.arena.bots.models import Status, Trial, Version
from tile_arena.arena.competitions.models import LIVE, Entrant, EntryStatus
from tile_arena.arena.competitions.services import organising
from tile_arena.arena.core.errors import Missing
from tile_arena.arena.core.storage import read_stored, stored_name
from tile_arena.arena.history.services import forget_user
from tile_arena.arena.jobs import lifecycle
from tile_arena.arena.jobs.models import UNFINISHED
from tile_arena.arena.matches import files
from tile_arena.arena.matches.models import MatchSet, Seat
from tile_arena.arena.notices.models import Notice
from tile_arena.arena.ratings.comparisons import cancel_comparison
from tile_arena.arena.ratings.models import Comparison
from tile_arena.arena.tables import leaving
from tile_arena.engine.messages import msg

_SETS_AT_ONCE = 100
"""The user waits for so many sets' reports to be erased; housekeeping erases the rest."""


def delete_account(user: User) -> None:
    with transaction.atomic():
        User.objects.select_for_update(no_key=True).get(pk=user.pk)
        # First, so that nothing more is posted to them, and no next season inherits one.
        Notice.objects.filter(
            user=None, webhook__in=user.seasons.exclude(webhook="").values("webhook")
        ).delete()
        user.seasons.update(webhook="")
        _leave_seasons(user)
        tests = Comparison.objects.filter(Q(owner=user) | Q(old__bot__owner=user), finished_at=None)
        for comparison in tests:
            cancel_comparison(comparison)
        versions = Version.objects.filter(bot__owner=user)
        trials = Trial.objects.filter(version__in=versions)
        lifecycle.cancel(trials)
        lifecycle.cancel(MatchSet.objects.filter(entries__version__in=versions, season_link=None))
        stored = [*versions.values_list("archive"), *trials.values_list("log", "report")]
        trials.update(log="", report="", build_output="")
        versions.filter(status__in=(Status.CHECKING, Status.PENDING)).update(status=Status.REJECTED)
        versions.filter(status=Status.ACTIVE).update(status=Status.INACTIVE)
        versions.update(archive="", filename="", problems=[])
        user.bots.update(retired=True, owner=None, description="", token_hash="", seen_at=None)
        AccessAttempt.objects.filter(username=lock_out_name(user)).delete()
        leaving.forget(user)
        forget_user(user.pk)  # after leaving, which may end a match
        user.delete()
    for name in {name for row in stored for name in row if name}:
        default_storage.delete(name)
    erase_reports(_SETS_AT_ONCE)


def _leave_seasons(user: User) -> None:
    """In a season that is being corrected, a bot keeps its place unless it has sets to play."""
    entered = Entrant.objects.filter(bot__owner=user, status=EntryStatus.ENTERED)
    live = entered.filter(season__phase__in=LIVE).order_by("pk")
    reason, done = msg("Its author's account was deleted."), 0
    # One at a time, since a withdrawal may end a season and open the next.
    while entrant := live.filter(pk__gt=done).first():
        season, done = entrant.season, entrant.pk
        if not season.is_being_corrected:
            organising.withdraw(user, season, entrant.bot, reason)
        elif season.table_sets.filter(table__slots__entrant=entrant, set__state__in=UNFINISHED):
            organising.withdraw(None, season, entrant.bot, reason)


def erase_reports(most: int | None = None) -> int:
    """Blanks ownerless bots' reports in the files that they share. Returns in how many sets."""
    orphaned = Seat.objects.filter(bot__owner=None, bot__house=False, report_size__gt=0)
    sets = list(orphaned.order_by().values_list("match__set", flat=True).distinct()[:most])
    for pk in sets:
        with transaction.atomic():
            match_set = MatchSet.objects.select_for_update(no_key=True).get(pk=pk)
            seats, old = orphaned.filter(match__set=pk), match_set.reports
            try:
                data = bytearray(read_stored(old))
            except Missing:
                seats.update(report_size=0)
                continue
            for offset, size in seats.values_list("report_offset", "report_size"):
                data[offset : offset + size] = bytes(size)
            name = stored_name(files.FOLDER, pk, ".reports.gz")
            match_set.reports = default_storage.save(name, ContentFile(bytes(data)))
            match_set.save(update_fields=["reports"])
            seats.update(report_size=0)
        default_storage.delete(old)
    return len(sets)
