"""A table's match in memory: rebuilt from the stored moves, and played on from there."""

import copy
from collections.abc import Iterable, Mapping
from typing import NamedTuple, Self

from tile_arena.arena.tables.models import LiveTable, Pause, Person, Player
from tile_arena.bots.house import REFERENCE, house_bots
from tile_arena.engine.chance import derive
from tile_arena.engine.game import SEATS, Json, Match, Move
from tile_arena.engine.games import get_game

_OF_THE_TABLE = ("lineup", "deals", "pause", "since", "moved_at")
_OF_A_PERSON = ("turn", "bank", "holding", "seen_at", "away", "left", "phrase", "said_at")


class Answer(NamedTuple):
    seat: int
    move: Move
    fault: bool = False


class MatchSoFar:
    """A table's match after some answers, which seats give one at a time."""

    def __init__(self, table: LiveTable) -> None:
        self.game = get_game(table.game)
        self.seed = int(table.seed, 16)
        names = [player.name for player in table.players]
        rules = self.game.rule_book.load(table.rules)
        self.match = self.game.start(rules, self.seed, names, seated=table.seated)
        self.answers: list[Answer] = []
        self.decisions = [0] * SEATS
        """How many moves each seat has made. That tells the seat itself nothing hidden."""
        self.step = 0
        """How many moves were not answers to a claim. Everybody sees each of those."""
        self.last_steps = [0] * SEATS
        """The step at which each seat last answered."""
        self._given: dict[int, Move] = {}

    @property
    def length(self) -> int:
        return len(self.answers)

    @property
    def unanswered(self) -> list[int]:
        return [seat for seat in self.match.to_move if seat not in self._given]

    @property
    def is_claiming(self) -> bool:
        """Whether the seats that are to move have been offered another's tile."""
        asked = self.match.to_move
        return bool(asked) and self.game.silent_claim(self.match, asked[0]) is not None

    def answer(self, seat: int, move: object, fault: bool = False) -> None:
        """Raises `IllegalMove`, after which nothing has changed."""
        self.replay([Answer(seat, self.match.check(seat, move), fault)])

    def replay(self, answers: Iterable[Answer]) -> None:
        for answer in answers:
            self.answers.append(answer)
            self._given[answer.seat] = answer.move
            self.decisions[answer.seat] += 1
            self.step += not self.is_claiming
            self.last_steps[answer.seat] = self.step
            if len(self._given) == len(self.match.to_move):
                moves, self._given = self._given, {}
                self._play(moves)

    def _play(self, moves: Mapping[int, Move]) -> None:
        self.match.play(moves)


class LiveMatch(MatchSoFar):
    """With the table's row and its people. It is not thread-safe."""

    def __init__(self, table: LiveTable, people: Iterable[Person] = ()) -> None:
        super().__init__(table)
        self.before_offer: Match = self.match
        """As it was before the last tile that could be claimed."""
        self.take_rows(table, people)

    def catch_up(self, table: LiveTable) -> None:
        """Plays the stored moves that are new, as far as this reading of the table has them."""
        if table.length > self.length:
            rows = table.moves.filter(number__gte=self.length, number__lt=table.length)
            for row in rows.order_by("number").values_list("seat", "answer", "fault"):
                self.answer(*row)

    def take_rows(self, table: LiveTable, people: Iterable[Person]) -> None:
        """As they are stored."""
        self.table = table
        self.people = {self.match.seating.index(person.place): person for person in people}
        self._stored = self._fields()

    def _fields(self) -> dict[int | None, Json]:
        rows = [(person.pk, person, _OF_A_PERSON) for person in self.people.values()]
        return {
            pk: {name: getattr(row, name) for name in names}
            for pk, row, names in [(None, self.table, _OF_THE_TABLE), *rows]
        }

    def changed_fields(self) -> dict[int | None, Json]:
        """What is not stored yet: by a person's id, and under None of the table."""
        changed = {
            pk: {name: value for name, value in fields.items() if value != self._stored[pk][name]}
            for pk, fields in self._fields().items()
        }
        return {pk: fields for pk, fields in changed.items() if fields}

    def draft(self) -> Self:
        """A copy to make changes in."""
        other = copy.copy(self)
        for name in ("table", "answers", "decisions", "last_steps", "_given"):
            setattr(other, name, copy.copy(getattr(self, name)))
        other.match = self.match.copy()
        other.people = {seat: copy.copy(person) for seat, person in self.people.items()}
        return other

    @property
    def players(self) -> list[Player]:
        """By seat."""
        players = self.table.players
        return [players[index] for index in self.match.seating]

    @property
    def faults(self) -> list[int]:
        """By seat, how many moves a house bot has played in another's place."""
        seats = [answer.seat for answer in self.answers if answer.fault]
        return [seats.count(seat) for seat in range(SEATS)]

    @property
    def present(self) -> dict[int, Person]:
        return {seat: one for seat, one in self.people.items() if not (one.away or one.left)}

    @property
    def host(self) -> int | None:
        """The seat of whoever has sat there longest, of those who are present."""
        return min(self.present, key=lambda seat: self.people[seat].pk, default=None)

    @property
    def has_company(self) -> bool:
        """Whether several people still hold seats. Even one who is away may be looking on."""
        return not self.table.over and sum(not one.left for one in self.people.values()) > 1

    @property
    def may_answer(self) -> list[int]:
        pause = self.table.pause
        return self.unanswered if not pause or (pause == Pause.CLAIMS and self.is_claiming) else []

    @property
    def awaited(self) -> list[int]:
        """The uploaded bots that are to answer."""
        return [seat for seat in self.may_answer if self.players[seat].needs_worker]

    @property
    def asked(self) -> list[int]:
        """The people who are to answer.

        With no pause they answer last, so no wait after their move shows that a bot had a choice.
        """
        if self.awaited and not self.table.pause:
            return []
        return [seat for seat in self.may_answer if seat in self.present]

    def house_level(self, seat: int) -> str:
        """Of the house bot that plays the seat just now, if one does."""
        if seat in self.people:
            return "" if seat in self.present else REFERENCE
        return self.players[seat].level

    def house_move(self, seat: int, level: str) -> Move:
        """Seeded for this one decision, so that a restart changes nothing."""
        seed = derive(self.seed, f"table/{seat}/{self.length}")
        return house_bots(self.game)[level].make(seed).choose(self.match.view(seat))

    def _play(self, moves: Mapping[int, Move]) -> None:
        if any(map(self.game.offers_tile, moves.values())):
            self.before_offer = self.match.copy()
        super()._play(moves)
