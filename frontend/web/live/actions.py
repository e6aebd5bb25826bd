"""What a live table's page may ask for over its socket. Each request gets a reply with its `id`."""

import msgspec
from django.utils.translation import gettext as _

from tile_arena.arena.core.errors import Refused, TooLarge
from tile_arena.arena.tables import pacing, services
from tile_arena.arena.tables.live_match import LiveMatch
from tile_arena.arena.tables.models import Pause
from tile_arena.engine.errors import IllegalMove
from tile_arena.engine.game import Json
from tile_arena.frontend.web.live.phrases import PHRASES
from tile_arena.frontend.web.live.seat_view import SeatView

REQUEST_LIMIT = 16 << 10


class _Request(msgspec.Struct, tag_field="do", tag=lambda name: name[1:].lower(), kw_only=True):
    id: int = 0

    def act(self, view: SeatView, live: LiveMatch) -> Json | None:
        raise NotImplementedError


class _Move(_Request):
    decision: int
    """How many moves the page knows its seat to have made."""
    move: Json

    def act(self, view: SeatView, live: LiveMatch) -> Json | None:
        seat = view.seat
        if self.decision != live.decisions[seat] or seat not in live.asked:
            return {"stale": True}
        turn = live.people[seat].turn = dict(live.people[seat].turn)
        try:
            pacing.play(live, seat, view.presenter.move_to_play(live.match, seat, self.move, turn))
        except IllegalMove as error:
            return _refusal(view, live, error)
        return None


class _Ask(_Request):
    question: Json
    decision: int | None = None
    """As in a move. A page that is behind must not add to the present turn."""

    def act(self, view: SeatView, live: LiveMatch) -> Json:
        seat = view.seat
        stale, asked = self.decision not in (None, live.decisions[seat]), seat in live.asked
        turn = live.people[seat].turn = dict(live.people[seat].turn)
        # During the time for claims, the match may already be ahead of what anybody is shown.
        match = live.before_offer if live.table.pause == Pause.CLAIMS and not asked else live.match
        waiting = stale or not asked
        try:
            reply = {"answer": view.presenter.ask(match, seat, self.question, waiting, turn)}
        except IllegalMove as error:
            reply = _refusal(view, live, error)
        return {**reply, "stale": True} if stale else reply


class _Hold(_Request):
    decision: int

    def act(self, view: SeatView, live: LiveMatch) -> None:
        if self.decision == live.decisions[view.seat]:
            pacing.hold(live, view.seat)


class _Ready(_Request):
    def act(self, view: SeatView, live: LiveMatch) -> None:
        pacing.be_ready(live, view.seat)


class _Back(_Request):
    def act(self, view: SeatView, live: LiveMatch) -> None:
        pacing.come_back(live, view.seat)


class _Say(_Request):
    phrase: str

    def act(self, view: SeatView, live: LiveMatch) -> None:
        if self.phrase not in PHRASES:
            raise Refused(_("There is no such phrase."))
        pacing.say(live, view.seat, self.phrase)


class _StandIn(_Request, tag="stand_in"):
    def act(self, view: SeatView, live: LiveMatch) -> Json | None:
        if view.seat != live.host:
            return {"refused": {"why": _("Only the host can do that.")}}
        services.stand_in(live)
        return None


_DECODER = msgspec.json.Decoder(_Move | _Ask | _Hold | _Ready | _Back | _Say | _StandIn)


def carry_out(live: LiveMatch, view: SeatView, sent: bytes) -> Json:
    """Raises `Refused` if it is no request at all. A move that is past is answered `stale`."""
    if len(sent) > REQUEST_LIMIT:
        raise TooLarge(_("The request is too long for a move."))
    try:
        request: _Request = _DECODER.decode(sent)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise Refused(_("The request cannot be read: %(why)s") % {"why": error}) from None

    def act(draft: LiveMatch) -> tuple[Json, bool]:
        if (person := draft.people[view.seat]).left:
            raise services.closed_table()
        before = person.turn
        return request.act(view, draft) or {}, person.turn != before

    reply, changed_turn = services.change(live, act)
    if changed_turn:
        view.knows_its_turn(live)
    return {"id": request.id, **reply}


def _refusal(view: SeatView, live: LiveMatch, error: IllegalMove) -> Json:
    why = view.presenter.refusal(live.match, view.seat, error)
    return {"refused": {"why": why, "code": error.code, "step": error.step}}
