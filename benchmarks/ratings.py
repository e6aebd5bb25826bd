"""Whether the ratings can be trusted, and what a refit costs.

`ours` and `peer` are the rank correlation with the truth of our fit and of openskill's default
model, on the same simulated matches. The other figures are in docs/reference/rating-method.md.
"""

from collections import Counter
from typing import Any

import numpy as np
from openskill.models import PlackettLuce
from scipy import stats

from tests.arena.ratings.simulated_play import Field, close_field, lone_deals
from tile_arena.arena.ratings import sequential
from tile_arena.arena.ratings.fit import Results, rate
from tile_arena.arena.ratings.places import Z95

KNOWN_LUCK = 0.5
"""The share of a simulated match's noise that the model of luck sees."""


def measure(
    smoke: bool,
    matches: int = 20_000,
    refit: int = 1_000_000,
    real: int = 4000,
    compared: int = 1000,
) -> dict[str, Any]:
    from benchmarks.ratings_compare import real_comparisons
    from benchmarks.ratings_refit import time_refit
    from tests.arena.ratings.real_play import real_play

    if smoke:
        matches, refit, real, compared = 800, 2000, 8, 2
    runs = 2 if smoke else 400
    simulated = simulation(matches, runs, peer_runs=1 if smoke else 8)
    return {
        "ours": simulated["correlation_beside_peer"],
        "peer": simulated.pop("peer_correlation"),
        "unit": f"rank correlation at {matches} matches",
        **simulated,
        "compare": compare_rates(runs),
        **(real_play(real, runs) if real else {}),
        **({"real_compare": real_comparisons(compared, 4 * runs)} if compared else {}),
        **(time_refit(refit) if refit else {}),
    }


def simulation(matches: int, runs: int, peer_runs: int) -> dict[str, float]:
    """openskill, which is slow, rates the first `peer_runs` of the fields."""
    rng = np.random.default_rng(1)
    covered, reaches, tied, ours, theirs = [], [], [], [], []
    for run in range(runs):
        field = close_field(rng)
        truth = field.truth
        results = field.play(field.mixed_tables(matches // 4, rng), rng, KNOWN_LUCK)
        ratings = sorted(rate(results, reference=0), key=lambda rating: rating.version)
        # The reference's own interval holds 2.5 by definition, so it is left out.
        covered += [r.low <= truth[r.version] <= r.high for r in ratings[1:]]
        reaches += [(r.high - r.low) / 2 for r in ratings[1:]]
        tied.append(np.mean(results.places.sum(axis=1) < 10))
        ours.append(stats.spearmanr([r.expected_place for r in ratings], truth).statistic)
        if run < peer_runs:
            theirs.append(_openskill(results, truth))
    peer_correlation, peer_coverage, peer_reach = np.mean(theirs, axis=0).tolist()
    return {
        "correlation": float(np.mean(ours)),
        "correlation_beside_peer": float(np.mean(ours[:peer_runs])),
        "peer_correlation": peer_correlation,
        "coverage": float(np.mean(covered)),
        "peer_coverage": peer_coverage,
        "half_width": float(np.mean(reaches)),
        "peer_half_width": peer_reach,
        "tables_with_a_tie": float(np.mean(tied)),
    }


def _openskill(results: Results, truth: np.ndarray) -> tuple[float, float, float]:
    """Its correlation, coverage and half-width, with its ratings turned into expected places."""
    model = PlackettLuce()
    rated = [model.rating() for _ in truth]
    for versions, places in zip(results.versions.tolist(), results.places.tolist(), strict=True):
        after = model.rate([[rated[version]] for version in versions], ranks=places)
        for version, (rating,) in zip(versions, after, strict=True):
            rated[version] = rating
    mu, sigma = np.array([(rating.mu, rating.sigma) for rating in rated]).T
    edge, reach = mu - mu[0], Z95 * np.hypot(sigma, sigma[0])
    scale = np.sqrt(4 * (model.beta**2 + np.mean(sigma**2)))
    low, high = (4 - 3 / (1 + np.exp(-(edge + side) / scale)) for side in (reach, -reach))
    covered = (low <= truth) & (truth <= high)
    return stats.spearmanr(-mu, truth).statistic, covered[1:].mean(), (high - low)[1:].mean() / 2


def compare_rates(runs: int) -> dict[str, dict[str, float]]:
    """For each true mean place of the new bot: the A/B test's verdicts, and its median length."""
    rng = np.random.default_rng(2)
    tables = np.tile([1, 0, 0, 0], (sequential.MAX_MATCHES // 4, 1))
    figures = {}
    for place in (2.5, 2.4, 2.3, 2.1):
        field = Field.of(np.array([2.5, place]))
        tests = [sequential.SequentialTest() for _ in range(runs)]
        for test in tests:
            test.add(lone_deals(field.play(tables, rng, KNOWN_LUCK), 1))
        verdicts = Counter(test.verdict for test in tests)
        figures[str(place)] = {
            **{str(verdict): verdicts[verdict] / runs for verdict in sequential.Verdict},
            "median_matches": 4 * float(np.median([test.deals for test in tests])),
        }
    return figures
