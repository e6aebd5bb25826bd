"""Tables in both databases: moves are stored once, limits hold, and what is abandoned goes."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from threading import Barrier

import pytest
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from tests.factories import make_version
from tests.workers.helpers import GAMES, short_rules
from tile_arena.arena.core.errors import OverQuota, Refused, Unavailable
from tile_arena.arena.history.models import Holder
from tile_arena.arena.operations import scheduler
from tile_arena.arena.operations.backup.schema import Schema, applied_migrations
from tile_arena.arena.tables import gathering, pacing, services
from tile_arena.arena.tables.models import LiveTable, Move, Player, SeatJob
from tile_arena.engine.games import get_game
from tile_arena.engine.records import pack, unpack

pytestmark = pytest.mark.usefixtures("database")
on_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)

EASY = Player("easy", level="easy")


def open_table(visitor="ayse", game="riichi", against=(EASY,) * 3, address="", seed=None):
    table = services.new_table(get_game(game), short_rules(game), [Player("Guest"), *against])
    table.seed = table.seed if seed is None else f"{seed:032x}"
    services.open_alone(table, Holder(None, visitor, address)).refresh_from_db()
    return table


def rebuilt(table):
    return services.load(LiveTable.objects.get(pk=table.pk))


def decisions(live):
    return live.decisions[min(live.people)]


def move(live):
    (seat,) = live.asked
    pacing.play(live, seat, live.house_move(seat, "normal"))
    pacing.advance(live)
    services.save(live)


def age(table, **span):
    LiveTable.objects.filter(pk=table.pk).update(moved_at=timezone.now() - timedelta(**span))


def at_once(calls):
    """What each call returned, or the refusal that it raised."""
    barrier = Barrier(len(calls))

    def run(call):
        try:
            barrier.wait()
            return call()
        except Refused as error:
            return error
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


@pytest.mark.parametrize("game", GAMES)
def test_a_match_is_the_same_however_often_it_is_rebuilt(game):
    against = [Player(level, level=level) for level in ("random", "easy", "normal")]
    steady, broken = (rebuilt(open_table(game=game, against=against, seed=5)) for _ in range(2))
    while not steady.match.over:
        move(steady)
        move(broken := rebuilt(broken.table) if decisions(steady) % 7 == 0 else broken)
    log = rebuilt(broken.table).match.log()
    assert log == steady.match.log()
    assert get_game(game).verify(unpack(pack(log))).scores == steady.match.scores
    assert not LiveTable.objects.filter(over=False).exists()


def test_of_several_answers_to_one_decision_one_is_stored():
    table = open_table()
    outcomes = at_once([lambda each=rebuilt(table): move(each) for _ in range(4)])  # noqa: B008
    assert sum(isinstance(each, services.StaleTable) for each in outcomes) == 3
    after = rebuilt(table)
    assert (decisions(after), after.length) == (1, Move.objects.count())


def test_tables_opened_at_once_keep_to_a_visitors_limit():
    outcomes = at_once([open_table] * 6)
    assert sum(isinstance(each, OverQuota) for each in outcomes) == 3
    assert LiveTable.objects.count() == 3
    LiveTable.objects.filter(pk=LiveTable.objects.first().pk).update(over=True)
    assert open_table().pk


def test_a_rematch_asked_for_several_times_at_once_is_one_table():
    person = open_table().people.get()
    LiveTable.objects.update(over=True)
    person.table.refresh_from_db()
    outcomes = at_once([lambda: gathering.rematch(person, Holder(None, "ayse"))] * 3)
    assert outcomes == [LiveTable.objects.get(over=False, started=True)] * 3


@pytest.mark.parametrize(
    ("limit", "refusal"),
    [("ARENA_MAX_TABLES", Unavailable), ("ARENA_MAX_TABLES_AN_ADDRESS", OverQuota)],
)
def test_at_a_limit_only_an_abandoned_table_gives_way(settings, limit, refusal):
    setattr(settings, limit, 2)
    first, second = (open_table(name, address="club") for name in "ab")
    age(first, minutes=29)
    with pytest.raises(refusal):
        open_table("c", address="club")
    age(first, minutes=31)
    age(second, minutes=40)
    third = open_table("c", address="club")
    assert set(LiveTable.objects.all()) == {first, third}


@on_sqlite
def test_one_address_at_its_limit_does_not_shut_out_another(settings):
    settings.ARENA_MAX_TABLES_AN_ADDRESS = 1
    open_table("a", address="club")
    assert open_table("b", address="home").pk


def hold_tables(address):
    """Opens as many as it may, and says how many."""
    held = 0
    with suppress(Refused):
        while open_table(f"{address}/{held}", "okey101", address=address):
            held += 1
    return held


@pytest.mark.parametrize(("most", "least"), [(20, 1), pytest.param(200, 7, marks=pytest.mark.long)])
def test_five_addresses_leave_room_for_others_and_lose_no_match(settings, most, least):
    settings.ARENA_MAX_TABLES = most
    held = [hold_tables(f"greedy{number}") for number in range(5)]
    assert held[0] >= min(most / 2, 40)
    assert (room := hold_tables("club")) >= least
    assert LiveTable.objects.count() == sum(held) + room


@on_sqlite
def test_by_default_a_club_has_all_its_tables_beside_five_greedy_addresses():
    fields = {"game": "riichi", "game_version": 1, "rules": {}, "lineup": []}
    LiveTable.objects.bulk_create(LiveTable(address=str(n % 5), **fields) for n in range(200))
    assert hold_tables("club") == 40


def test_an_idle_table_gives_way_only_at_the_address_that_holds_most(settings):
    settings.ARENA_MAX_TABLES = 4
    resting = open_table("a", address="home")
    age(resting, hours=5)
    assert hold_tables("greedy") == 2
    assert hold_tables("other") == 1
    LiveTable.objects.filter(address="greedy").update(moved_at=timezone.now() - timedelta(hours=1))
    open_table("b", address="newcomer")
    held = sorted(LiveTable.objects.values_list("address", flat=True))
    assert (held, decisions(rebuilt(resting))) == (["greedy", "home", "newcomer", "other"], 0)


def test_an_address_keeps_only_its_latest_finished_tables(monkeypatch):
    monkeypatch.setattr(services, "_MAX_FINISHED", 1)
    elsewhere = open_table("a", address="home")
    older, newer = (open_table(name, address="club") for name in "bc")
    LiveTable.objects.update(over=True)
    age(elsewhere, days=3)
    age(older, days=2)
    opened = open_table("d", address="club")
    assert set(LiveTable.objects.all()) == {elsewhere, newer, opened}


def test_the_scheduler_closes_what_is_abandoned_or_old_but_nothing_for_an_upgrade(settings):
    settings.ARENA_TABLE_HOURS = 2
    bot = Player("bot", version=make_version().pk)
    resting, abandoned = open_table("a"), open_table("b", against=(bot, EASY, EASY))
    ended, ended_long_ago, outdated = (open_table(name) for name in "cde")
    LiveTable.objects.filter(pk__in=[ended.pk, ended_long_ago.pk]).update(over=True)
    LiveTable.objects.filter(pk=outdated.pk).update(game_version=0)
    age(resting, minutes=119)
    age(abandoned, minutes=121)
    age(ended, days=6)
    age(ended_long_ago, days=8)
    assert SeatJob.objects.count() == 1
    scheduler.tick(ladder=False)
    assert set(LiveTable.objects.all()) == {resting, ended, outdated}
    assert not SeatJob.objects.exists()
    assert Move.objects.count() == resting.length + ended.length + outdated.length


@on_sqlite
def test_replacing_no_bot_does_not_keep_a_table_open():
    table = open_table()
    age(table, days=2)
    services.replace_with_house_bots(table.pk)
    services.clean_up()
    assert not LiveTable.objects.exists()


@on_sqlite
def test_a_move_at_a_closed_table_is_refused():
    live = rebuilt(open_table())
    services.close(LiveTable.objects.all())
    with pytest.raises(services.StaleTable):
        move(live)
    assert not Move.objects.exists()


@pytest.mark.long
def test_a_table_from_before_there_were_people_keeps_its_visitor_turn_and_moves():
    live = rebuilt(open_table(game="okey101", seed=3))
    move(live)
    fields = ("game", "game_version", "rules", "seed", "lineup", "length")
    stored = LiveTable.objects.values(*fields).get()
    moves = list(Move.objects.values("number", "seat", "answer"))
    LiveTable.objects.all().delete()
    call_command("migrate", "tables", "0003", verbosity=0)
    then = Schema(applied_migrations(), "the database").models
    table = then["tables.livetable"].objects.create(visitor="ayse", turn={"took": True}, **stored)
    for row in moves:
        then["tables.move"].objects.create(table=table, **row)
    call_command("migrate", verbosity=0)
    services.clean_up()
    person = services.people_of(Holder(None, "ayse")).get()
    assert (person.place, person.turn) == (0, {"took": True})
    assert services.load(person.table).match.log() == live.match.log()
