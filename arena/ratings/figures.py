"""The statistics of a bot's page, and their values from a flat mapping of sums. No Django."""

from collections.abc import Iterable, Mapping

from tile_arena.engine.game import Game, Statistic

COMMON_STATISTICS = (
    Statistic("first", "First", "place.1", "matches", is_share=True),
    Statistic("second", "Second", "place.2", "matches", is_share=True),
    Statistic("third", "Third", "place.3", "matches", is_share=True),
    Statistic("fourth", "Fourth", "place.4", "matches", is_share=True),
    Statistic("final_score", "Mean final score", "score", "matches", is_share=False),
    Statistic("cpu_ms_per_move", "CPU a move (ms)", "cpu_ms", "timed_moves", is_share=False),
    Statistic("faults_per_match", "Faults a match", "faults", "matches", is_share=False),
    Statistic("faulty_matches", "Matches with a fault", "faulty_matches", "matches", is_share=True),
    Statistic("forfeits", "Matches forfeited", "forfeits", "matches", is_share=True),
)


def statistics_of(game: Game) -> list[Statistic]:
    """The four places, the game's own, then score, CPU and faults."""
    own = [
        each._replace(tally=f"tally.{each.tally}", per=f"tally.{each.per}")
        for each in game.statistics
    ]
    return [*COMMON_STATISTICS[:4], *own, *COMMON_STATISTICS[4:]]


def statistics_in_logs(game: Game) -> list[Statistic]:
    """Without CPU time and faults, which no log holds."""
    measured = ("cpu_ms_per_move", "faults_per_match", "faulty_matches")
    return [each for each in statistics_of(game) if each.name not in measured]


def flat_sums(places: Iterable[int], tallies: Mapping[str, int], **sums: float) -> dict[str, float]:
    """As `value_of` takes them. `places` say how often each was taken, from the first."""
    sums |= {f"place.{place}": count for place, count in enumerate(places, 1)}
    return sums | {f"tally.{name}": count for name, count in tallies.items()}


def value_of(totals: Mapping[str, float], statistic: Statistic) -> float | None:
    """None while there is nothing to divide by."""
    timed = totals.get("decisions", 0) - totals.get("remote_decisions", 0)
    totals = {**totals, "cpu_ms": 1000 * totals.get("cpu_seconds", 0), "timed_moves": timed}
    per = totals.get(statistic.per)
    return totals.get(statistic.tally, 0) / per if per else None
