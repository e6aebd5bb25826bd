"""Each player's figures over any number of records, as a bot's page on a server has them."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from tile_arena.arena.ratings.figures import statistics_in_logs, value_of
from tile_arena.arena.ratings.places import shared_places
from tile_arena.bots.luck import match_luck
from tile_arena.bots.record_files import Found
from tile_arena.engine.errors import BadRecord
from tile_arena.engine.game import SEATS, Game, Json, Match
from tile_arena.engine.records import game_of
from tile_arena.workers.local.audit import audit
from tile_arena.workers.local.places import Places
from tile_arena.workers.referee.table import final_places


@dataclass
class PlayerTotals:
    game: Game
    name: str
    sums: Counter[str] = field(default_factory=Counter)
    places: Places = field(default_factory=Places)

    def to_json(self) -> Json:
        row: Json = {"name": self.name, "game": self.game.name, "matches": len(self.places)}
        row |= self.places.to_json()
        shown = statistics_in_logs(self.game)
        return row | {"statistics": {each.name: value_of(self.sums, each) for each in shown}}


@dataclass
class Stats:
    matches: int = 0
    excerpts: int = 0
    """Records of a part of a match, whose hands count and which have no places."""
    players: dict[tuple[str, str], PlayerTotals] = field(default_factory=dict)

    def add(self, text: str) -> None:
        """Raises `BadRecord`, and then nothing has been counted."""
        game = game_of(text)
        verified = game.verify(text)
        forfeited = audit(text, game, verified).forfeited
        parts: list[Match] = list(dict.fromkeys(step.match for step in game.steps(text)))
        log = parts[-1].log()
        seats = [
            self.players.setdefault((game.name, name), PlayerTotals(game, name))
            for name in log[0]["names"]
        ]
        for part in parts:
            for player, tallies in zip(seats, part.tallies(), strict=True):
                if verified.places is None:
                    tallies = {**tallies, **_per_match(game)}
                player.sums.update({f"tally.{name}": count for name, count in tallies.items()})
        if verified.places is None:
            self.excerpts += 1
            return
        self.matches += 1
        deal = (self.matches,) if verified.seed is None else verified.seed
        places = final_places(parts[-1].places, forfeited)
        luck = match_luck(game, log).rounded
        for seat, player, shared in zip(range(SEATS), seats, shared_places(places), strict=True):
            player.places.add(deal, shared, luck[seat])
            player.sums.update({"matches": 1, f"place.{places[seat]}": 1})
            player.sums.update(score=parts[-1].scores[seat], forfeits=int(seat in forfeited))

    def rows(self) -> list[Json]:
        """Those with the most matches first, and of those the best."""
        rows = [player.to_json() for player in self.players.values()]
        return sorted(rows, key=lambda row: (-row["matches"], row["adjusted_place"] or 0))


def _per_match(game: Game) -> dict[str, int]:
    """Zero for each tally that only a whole match has."""
    whole = [each for each in game.statistics if each.per == "matches"]
    return {name: 0 for each in whole for name in (each.tally, each.per)}


def count_records(records: Iterable[Found], on_skip: Callable[[str, str], object]) -> Stats:
    """`on_skip` gets the name of each record that cannot be counted, and the reason."""
    stats = Stats()
    for name, text in records:
        try:
            if isinstance(text, BadRecord):
                raise text
            stats.add(text)
        except BadRecord as error:
            on_skip(name, str(error))
    return stats
