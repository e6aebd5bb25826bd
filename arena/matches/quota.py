"""A user's storage quota: how much of it is used, and which of a set's reports fit in it.

Reports give way to everything else. One that does not fit is trimmed; no upload, challenge or
result is ever refused because of them.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from django.conf import settings

from tile_arena.arena.accounts.models import User
from tile_arena.arena.bots.models import Trial
from tile_arena.arena.bots.reports import pack_report, pack_trimmed_report
from tile_arena.arena.bots.services import OPERATOR, uploads_today
from tile_arena.arena.bots.uploads import archive_bytes
from tile_arena.arena.core.bulk import totals_by
from tile_arena.arena.core.contract import MatchResult
from tile_arena.arena.matches.models import Entry, MatchSet, ReportCharge

OWN_SHARE = 0.9
"""Of the room that a user's archives leave, how much their own bots may fill in sets that they
asked for. The rest is for trials and trimmed reports, which are always kept."""

OTHER_SHARE = 0.5
"""Where all other reports stop, so that a talkative bot on the ladder leaves room to debug it."""


class Usage(NamedTuple):
    """What counts against a user's quotas."""

    bots: int
    uploads_today: int
    archive_bytes: int
    report_bytes: int = 0

    @property
    def storage_bytes(self) -> int:
        return self.archive_bytes + self.report_bytes


def usage(user: User) -> Usage:
    bots, pk = user.bots.filter(retired=False).count(), user.pk
    return Usage(bots, uploads_today(user), archive_bytes(pk)[pk], _report_bytes(pk)[pk])


def _report_bytes(*users: int) -> Counter[int]:
    trials = totals_by(Trial.objects.all(), "report_size", "version__bot__owner", users)
    return trials + totals_by(ReportCharge.objects.all(), "size", "user", users)


def _room_and_reports(users: Collection[int]) -> dict[int, tuple[int, int]]:
    """What each one's archives leave of their quota, and what their reports take, in bytes."""
    archives, reports = archive_bytes(*users), _report_bytes(*users)
    quota = settings.ARENA_MAX_STORAGE_MB << 20
    limited = User.objects.filter(pk__in=users).exclude(username=OPERATOR)
    return {pk: (quota - archives[pk], reports[pk]) for pk in limited.values_list("pk", flat=True)}


def pack_reports(
    match_set: MatchSet, entries: Sequence[Entry], results: Sequence[MatchResult]
) -> tuple[list[bytes], list[ReportCharge]]:
    """Each seat's report, whole if it fits, and the unsaved charges for them.

    Whoever asked for a set pays for all of its reports, so nobody can fill another's quota.
    """
    owners = [entry.version.bot.owner_id for entry in entries]
    asker = match_set.requested_by_id
    payers = [asker] if asker else list(filter(None, owners))
    before = _room_and_reports(payers)
    added: Counter[int] = Counter()
    quoted: set[int] = set()
    reports = []
    for seat in (seat for result in results for seat in result.seats):
        owner, version = owners[seat.entrant], entries[seat.entrant].version_id
        payer, report = asker or owner, pack_report(seat)
        if report and payer in before:
            room, used = before[payer]
            share = OWN_SHARE if owner == asker else OTHER_SHARE
            if used + added[payer] + len(report) > share * room:
                # Quoted once in a set, or a bot could write as much as before through its faults.
                report = pack_trimmed_report(seat, quote=version not in quoted)
                if seat.faults:
                    quoted.add(version)
        if report and payer:
            added[payer] += len(report)
        reports.append(report)
    return reports, [ReportCharge(set=match_set, user_id=pk, size=n) for pk, n in added.items()]
