"""Keeps each version's running totals in step with the ladder's results, voids included."""

from collections import Counter
from collections.abc import Collection
from datetime import timedelta
from itertools import permutations

from django.db import transaction
from django.db.models import F, QuerySet

from tile_arena.arena.bots.models import Status, Version
from tile_arena.arena.bots.services import deactivate
from tile_arena.arena.core.bulk import save_all
from tile_arena.arena.matches.models import Entry, MatchSet, Seat
from tile_arena.arena.matches.placings import read_placings
from tile_arena.arena.ratings import policy
from tile_arena.arena.ratings.figures import flat_sums
from tile_arena.arena.ratings.ladders import charge_owners
from tile_arena.arena.ratings.models import Ladder, LadderSet, Record
from tile_arena.engine.messages import msg

_SUMS = (
    *("matches", "score", "luck", "decisions", "cpu_seconds"),
    *("faults", "faulty_matches", "forfeits"),
)
_BATCH = 500

_LONGEST_TRANSACTION = timedelta(minutes=10)
"""A change is stamped before it commits, so it can turn up behind one with a later stamp."""


def totals_of(entry: Entry) -> dict[str, float]:
    """An entry's sums in one flat mapping, so that any number of them add up by key."""
    return flat_sums(entry.places, entry.tallies, **{name: getattr(entry, name) for name in _SUMS})


def count_results(ladder: Ladder) -> None:
    """Adds newly finished sets to the records, and recounts the versions that a void touched."""
    while changes := _changes(ladder):
        fresh = [match_set.pk for match_set, counted in changes if not counted]
        altered = [match_set.pk for match_set, counted in changes if counted]
        with transaction.atomic():
            links = [
                LadderSet(set=match_set, counted=match_set.revision) for match_set, _ in changes
            ]
            LadderSet.objects.bulk_update(links, ["counted"])
            _add(ladder, MatchSet.objects.filter(pk__in=fresh), _versions_in(fresh))
            if touched := _versions_in(altered):
                records = ladder.records.filter(version__in=touched)
                records.update(matches=0, totals={}, opponents={})
                theirs = Entry.objects.filter(version__in=touched).values("set")
                _add(ladder, counted_sets(ladder).filter(pk__in=theirs), touched)
            charge_owners(ladder, fresh)
            _deactivate_faulty(ladder, fresh)
            ladder.stale, ladder.counted_to = True, changes[-1][0].changed_at
            ladder.save(update_fields=["stale", "counted_to"])


def counted_sets(ladder: Ladder) -> QuerySet[MatchSet]:
    return MatchSet.objects.filter(ladder_link__ladder=ladder, ladder_link__counted__gt=0)


def _changes(ladder: Ladder) -> list[tuple[MatchSet, int]]:
    """The oldest sets that differ from the records, each with the revision that was counted."""
    sets = MatchSet.objects.filter(
        changed_at__gte=(ladder.counted_to or ladder.created_at) - _LONGEST_TRANSACTION,
        ladder_link__ladder=ladder,
        revision__gt=F("ladder_link__counted"),
    )
    rows = sets.select_related("ladder_link").only("revision", "changed_at", "ladder_link__counted")
    return [(row, row.ladder_link.counted) for row in rows.order_by("changed_at")[:_BATCH]]


def _versions_in(sets: Collection[int]) -> set[int]:
    return set(Entry.objects.filter(set__in=sets).values_list("version", flat=True))


def _add(ladder: Ladder, sets: QuerySet[MatchSet], versions: set[int]) -> None:
    """Adds what these versions did in these sets to their records."""
    records = {r.version_id: r for r in ladder.records.filter(version__in=versions)}
    records |= {pk: Record(ladder=ladder, version_id=pk) for pk in versions - set(records)}
    totals = {pk: Counter(record.totals) for pk, record in records.items()}
    remote = set(
        Version.objects.filter(pk__in=versions, bot__remote=True).values_list("pk", flat=True)
    )
    # Given both lists, SQLite would look up every pair of a version and a set.
    entries = Entry.objects.filter(set__in=sets).order_by().iterator()
    for entry in (entry for entry in entries if entry.version_id in versions):
        totals[entry.version_id].update(totals_of(entry))
        if entry.version_id in remote:  # whose CPU time nobody can measure
            totals[entry.version_id]["remote_decisions"] += entry.decisions
    for (version, opponent, outcome), count in _meetings(sets, versions).items():
        records[version].opponents.setdefault(str(opponent), [0, 0, 0])[outcome] += count
    for pk, record in records.items():
        record.totals, record.matches = dict(totals[pk]), totals[pk]["matches"]
    save_all(Record, records.values(), ["matches", "totals", "opponents"])


def _meetings(sets: QuerySet[MatchSet], versions: set[int]) -> Counter[tuple[int, int, int]]:
    """How often each of `versions` came above (0), level with (1) or below (2) each opponent."""
    import numpy as np

    placings = read_placings(sets)
    seated, places = placings.versions, placings.places
    wanted = np.isin(seated, list(versions))
    meetings: Counter[tuple[int, int, int]] = Counter()
    for a, b in permutations(range(4), 2):
        outcome = 1 + np.sign(places[:, a].astype(int) - places[:, b])
        columns = (
            column[wanted[:, a]].tolist() for column in (seated[:, a], seated[:, b], outcome)
        )
        meetings.update(zip(*columns, strict=True))
    return meetings


def _deactivate_faulty(ladder: Ladder, sets: Collection[int]) -> None:
    # In one query, SQLite would look up every pair of an active version and a set.
    faulty = Entry.objects.filter(set__in=sets, faults__gt=0).values_list("version", flat=True)
    records = ladder.records.filter(version__in=set(faulty)).select_related("version__bot")
    for record in records:
        if record.version.status != Status.ACTIVE or record.version.bot.house:
            continue
        seats = Seat.objects.filter(
            version=record.version,
            match__gt=record.pardoned_to,
            match__void=False,
            match__set__ladder_link__ladder=ladder,
        ).order_by("-match_id")
        recent = list(seats.values_list("match", "faults", "forfeited")[: policy.FAULT_WINDOW])
        if reason := policy.fault_removal_reason([(faults, lost) for _, faults, lost in recent]):
            latest = next(match for match, faults, lost in recent if faults or lost)
            cure = msg("See its faults in match {0}, then upload a mended version.", latest)
            if record.version.bot.remote:
                cure = msg("See its faults in match {0}, then start a new version.", latest)
            deactivate(record.version, msg("Taken off the ladder. {0} {1}", reason, cure))
            record.pardoned_to = recent[0][0]
            record.save(update_fields=["pardoned_to"])
