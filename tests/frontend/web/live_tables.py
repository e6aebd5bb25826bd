"""Live tables on fixed deals, and a browser that sits at one."""

import json
import secrets
from typing import NamedTuple
from unittest import mock

from tile_arena.arena.accounts.services import hash_secret
from tile_arena.arena.history.models import Holder
from tile_arena.arena.tables import gathering, pacing, services
from tile_arena.arena.tables.live_match import LiveMatch
from tile_arena.arena.tables.models import LiveTable, Player
from tile_arena.engine.games import get_game
from tile_arena.frontend.web.live import actions
from tile_arena.frontend.web.live.seat_view import SeatView
from tile_arena.frontend.web.live.visitors import COOKIE

SHORTEST = {"riichi": {"east_only": True, "west_round": False}, "okey101": {"hands": 1}}


class OwnMatch(LiveMatch):
    """A table's match, and one person's seat at it."""

    seat: int

    @property
    def decision(self):
        return self.decisions[self.seat]

    def play_house_moves(self):
        pacing.advance(self)


class Connection:
    """A page's socket, with no network between. `state` is all that the page has been told."""

    def __init__(self, seated, shown=None):
        self.live = seated.live_match()
        self.view = SeatView(self.live, self.live.seat, shown)
        self.state, self.frames, self.heard = {}, [], []
        self.listen()

    def listen(self):
        """What a wake of the room would send it now."""
        services.change(self.live, lambda _: None)
        news = json.loads(json.dumps(self.view.update(self.live)))
        self.heard += [news] if news else []
        self.frames += news.get("frames", [])
        self.state |= {name: fact for name, fact in news.items() if name != "frames"}
        return news

    def send(self, do, **more):
        reply = actions.carry_out(self.live, self.view, json.dumps({"do": do, **more}).encode())
        del reply["id"]
        self.heard.append(reply := json.loads(json.dumps(reply)))
        self.listen()
        return reply

    def move(self, move=None):
        """As `normal` would, unless told."""
        move = self.live.house_move(self.live.seat, "normal").to_json() if move is None else move
        return self.send("move", decision=self.state["decision"], move=move)

    def ask(self, question):
        return self.send("ask", decision=self.state["decision"], question=question)


class Seated(NamedTuple):
    key: str
    cookie: str

    @property
    def path(self):
        return f"/tables/{self.key}/"

    @property
    def person(self):
        people = LiveTable.objects.get(key=self.key).people
        return people.get(visitor=hash_secret(self.cookie))

    def live_match(self):
        """The table as it is stored now. Its `match` hides nothing."""
        person = self.person
        live = OwnMatch(person.table)
        live.seat = live.match.seating.index(person.place)
        services.refresh(live)
        return live

    def connect(self, shown=None):
        return Connection(self, shown)


def seat_friends(game, seed=1, places=range(4), clock=(30, 60), claims=3, against=None, **options):
    """A started table of friends, on the deal of `game.start(rules, seed)`. Places are seats."""
    game, cookies = get_game(game), [secrets.token_urlsafe(32) for _ in places]
    bots = [against or Player("normal", level="normal")] * 4
    table = services.new_table(game, game.rule_book.make(None, options), bots)
    table.seed, table.claim_seconds = f"{seed:032x}", claims
    table.turn_seconds, table.bank_seconds = clock
    visitors = [Holder(None, hash_secret(cookie)) for cookie in cookies]
    gathering.open_for_friends(table, visitors[0], "Ayşe")
    for visitor, name, place in zip(visitors, ("", "Bora", "Cem", "Dila"), places, strict=False):
        gathering.join(table.key, visitor, name, place)
    with mock.patch("secrets.randbelow", return_value=0):
        gathering.start(table.people.first())
    return [Seated(table.key, cookie) for cookie in cookies]


def open_table(
    game, seed=1, *, seat=0, against="normal", played=(), rules=None, address="", **options
):
    """The match is `game.start(rule_book.make(rules, options), seed)`, after the `played` moves.

    Each of those is what `Match.play` takes. `against` is a level or an uploaded `Version`, or
    three of them. With `seat=None` the table draws for seats, as a visitor's does.
    """
    game, cookie = get_game(game), secrets.token_urlsafe(32)
    players = [
        Player(each, level=each) if type(each) is str else Player(each.bot.name, version=each.pk)
        for each in (against if isinstance(against, list | tuple) else [against] * 3)
    ]
    players.insert(seat or 0, Player("Guest"))
    table = services.new_table(game, game.rule_book.make(rules, options), players)
    table.seed, table.seated = f"{seed:032x}", seat is not None
    holder = Holder(None, hash_secret(cookie), address)
    live = services.load(services.open_table(table, holder, seat or 0))
    for moves in played:
        for mover, move in moves.items():
            live.answer(mover, move)
    pacing.advance(live)
    services.save(live)
    return Seated(table.key, cookie)


def finished_table(game, **options):
    """A short match against `easy`, which also played for the visitor."""
    seated = open_table(game, against="easy", **SHORTEST[game] | options)
    live = seated.live_match()
    while not live.match.over:
        for seat in live.match.to_move:
            if live.players[seat].is_visitor:
                live.answer(seat, live.house_move(seat, "easy"))
        live.play_house_moves()
    services.save(live)
    return seated


def finished_among_friends(**options):
    """Two people's seats after a hand of Okey."""
    seats = seat_friends("okey101", places=[0, 2], hands=1, **options)
    live = seats[0].live_match()
    while not live.match.over:
        (seat,) = live.match.to_move
        live.answer(seat, live.house_move(seat, "normal"))
    live.table.pause = ""
    services.save(live)
    return seats


def rematch(seated):
    return gathering.rematch(seated.person, Holder(None, seated.person.visitor))


def skip_pauses(page, **settings):
    """No pauses between frames. A setting is named as stored: `**{"riichi.help": False}`."""
    for name, value in {"pace": 0, **settings}.items():
        key, text = json.dumps(f"live.{name}"), json.dumps(json.dumps(value))
        page.context.add_init_script(f"try {{ localStorage[{key}] ??= {text} }} catch {{}}")


def sit_at_table(page, site, seated, **settings):
    """Opens the table in a page of `visit(site)`, as its visitor and with no pauses."""
    page.context.add_cookies([{"name": COOKIE, "value": seated.cookie, "url": site}])
    skip_pauses(page, **settings)
    page.goto(seated.path)
    page.wait_for_selector("#table:not([data-state=loading])", state="attached")


def wait_for_turn(page, decision=None):
    """Until the visitor is to move, having made so many moves if told, or the match is over."""
    made = "" if decision is None else f'[data-decision="{decision}"]'
    page.wait_for_selector(f"#table[data-state=prompt]{made}, #table[data-state=over]")
