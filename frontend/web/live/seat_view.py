"""What one page is told of a live table: its seat's frames, and the facts that have changed.

A frame is marked with a step and its place within that step. Neither counts a claim that was let
pass, and nothing is sent unless it has changed, so no mark or message tells that another seat had
a call to think about.
"""

from collections.abc import Mapping
from datetime import timedelta

from django.utils import timezone

from tile_arena.arena.tables import pacing, seat_jobs
from tile_arena.arena.tables.live_match import LiveMatch, MatchSoFar
from tile_arena.arena.tables.models import Pause, Person
from tile_arena.engine.game import SEATS, Json, Move
from tile_arena.frontend.web.games.presenter import Frame, presenter_of
from tile_arena.frontend.web.live.delays import explain_delay

Mark = tuple[int, int]

_NOTHING: Mark = (-1, 0)
_MOST_STEPS_BEHIND = 40
"""A page that has missed more goes straight to the present."""
EXPLAIN_AFTER = timedelta(seconds=5)


class SeatView(MatchSoFar):
    """It follows a `LiveMatch` in a match of its own, since a watcher must see every move."""

    def __init__(self, live: LiveMatch, seat: int, shown: Mark | None = None) -> None:
        """`shown` marks the last frame that the page has."""
        super().__init__(live.table)
        self.seat, self.presenter = seat, presenter_of(self.game)
        shown = shown or (None if live.decisions[seat] else _NOTHING)
        if shown is None or shown[0] < live.step - _MOST_STEPS_BEHIND:
            shown = (live.step + 1, 0)
        self._shown: Mark | None = shown
        self._drawn_from = min(shown[0], live.last_steps[seat])
        self._watcher = self.presenter.watch(self.match, seat)
        self._unsent: list[tuple[Mark, Frame]] = []
        self._latest = _NOTHING
        self._offer = self._own_move = (0, 0)
        self._told: Json = {}
        self._prompted: tuple[int, Json] | None = None
        self._see({})

    def update(self, live: LiveMatch) -> Json:
        """What the page has not been told yet. The first has `before`, the frame to start from."""
        self.replay(live.answers[self.length :])
        facts = self._facts(live)
        news = {name: fact for name, fact in facts.items() if self._told.get(name, ()) != fact}
        self._told = facts
        if running := news.get("clock"):
            left = (running[0] - timezone.now()).total_seconds()
            news["clock"] = {"seconds": round(left, 2), "bank": round(running[1], 2)}
        frames = [frame._asdict() | {"mark": mark} for mark, frame in self._take_frames(live)]
        if self._shown:
            known = sum(frame["mark"] <= self._shown for frame in frames)
            news["before"] = frames[known - 1] if known else None
            frames, self._shown = frames[known:], None
        return news | {"frames": frames} if frames else news

    def knows_its_turn(self, live: LiveMatch) -> None:
        """The page has itself added to the unfinished turn, and so needs no new prompt."""
        if self._prompted and self._prompted[0] == live.decisions[self.seat]:
            self._prompted = self._prompted[0], live.people[self.seat].turn

    def _play(self, moves: Mapping[int, Move]) -> None:
        super()._play(moves)
        self._see(moves)

    def _see(self, moves: Mapping[int, Move]) -> None:
        begins_a_step, moved = self._latest[0] != self.step, None
        if self.seat in moves:
            self._own_move = self._latest
        for frame in self._watcher.see(moves, self.step >= self._drawn_from):
            step, place = self._latest
            self._latest = self.step, place + 1 if step == self.step else 0
            self._unsent.append((self._latest, frame))
            if moved is None and frame.seat in moves:
                moved = frame.seat
                self._offer = self._latest if begins_a_step else self._offer
                self._own_move = self._latest if moved == self.seat else self._own_move

    def _take_frames(self, live: LiveMatch) -> list[tuple[Mark, Frame]]:
        last = self._latest
        if live.table.pause == Pause.CLAIMS:
            last = self._offer
        elif live.awaited and not live.has_company:
            # All up to the seat's next decision goes at once, so that no wait has a place in it.
            last = self._own_move
        count = sum(mark <= last for mark, _frame in self._unsent)
        taken, self._unsent = self._unsent[:count], self._unsent[count:]
        return taken

    def _facts(self, live: LiveMatch) -> Json:
        table, person, asked = live.table, live.people[self.seat], self.seat in live.asked
        return {
            "decision": self.decisions[self.seat],
            "prompt": self._prompt(person) if asked else None,
            "clock": pacing.clock(live, self.seat) if asked else None,
            "pause": table.pause,
            "holding": person.holding,
            "company": live.has_company,
            "people": [_public(live.people.get(seat)) for seat in range(SEATS)],
            "delay": _delay(live),
            "host": live.host == self.seat,
            "ending": (self._told.get("ending") or self._ending(live)) if table.over else None,
            "rematch": _waiting_for_a_rematch(live),
        }

    def _prompt(self, person: Person) -> Json:
        now = self.decisions[self.seat], person.turn
        if now == self._prompted and (told := self._told.get("prompt")):
            return dict(told)
        self._prompted = now
        return self.presenter.prompt(self.match, self.seat, person.turn)

    def _ending(self, live: LiveMatch) -> Json:
        faults = [0 if seat in live.people else count for seat, count in enumerate(live.faults)]
        ending = {"scores": self.match.scores, "places": self.match.places, "faults": faults}
        return ending | self.presenter.ending(self.match, self.seat)


def _public(person: Person | None) -> Json | None:
    if person is None:
        return None
    said = [person.said_at.timestamp(), person.phrase] if person.said_at else None
    return {"away": person.away or person.left, "left": person.left, "said": said}


def _delay(live: LiveMatch) -> str:
    table = live.table
    due = table.since + timedelta(seconds=table.claim_seconds) + EXPLAIN_AFTER
    late = live.awaited and timezone.now() >= due
    return explain_delay(seat_jobs.delay_reason(table)) if late else ""


def _waiting_for_a_rematch(live: LiveMatch) -> list[str]:
    if not (live.table.friends and live.table.rematch_id):
        return []
    waiting = Person.objects.filter(table=live.table.rematch_id, table__started=False)
    return list(waiting.values_list("name", flat=True))
