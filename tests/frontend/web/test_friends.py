"""Friends' tables with no network: seats, clocks, absences, claims, leaving and rematches."""

import random
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from tests.factories import make_user, make_version
from tests.frontend.web.live_tables import Seated, open_table, rematch, seat_friends
from tests.frontend.web.live_twins import Riichi
from tests.frontend.web.riichi_scenes import scene
from tests.frontend.web.test_pages import text
from tests.frontend.web.test_play import contested_discard, start, visitor_at
from tile_arena.arena.history.models import Holder
from tile_arena.arena.operations.account_deletion import delete_account
from tile_arena.arena.tables import gathering, pacing, services
from tile_arena.arena.tables.models import LiveTable, Person, Player
from tile_arena.engine.games import get_game
from tile_arena.frontend.web.live.visitors import COOKIE

pytestmark = pytest.mark.usefixtures("db")


class Party:
    """Friends whose pages are connected, while time passes only when it is told to."""

    def __init__(self, monkeypatch, game, **options):
        self.began = self.now = timezone.now()
        self.seats = seat_friends(game, **options)
        self.began = self.now = timezone.now()
        monkeypatch.setattr(timezone, "now", lambda: self.now)
        self.pages = [seated.connect() for seated in self.seats]
        self.connected, self.live = list(self.pages), self.seats[0].live_match()
        self.be_ready()

    def be_ready(self):
        for page in self.connected:
            page.send("ready")
        self.wait(0)

    def wait(self, seconds):
        """With a beat at least every four seconds, as a room has."""
        seats = [page.view.seat for page in self.connected]
        for step in [4] * int(seconds // 4) + [seconds % 4]:
            self.now += timedelta(seconds=step)
            services.change(self.live, lambda draft: pacing.note_connected(draft, seats))
        for page in self.connected:
            page.listen()

    def set_up(self, played):
        def play(draft):
            for moves in played:
                for seat, move in moves.items():
                    draft.table.pause = ""
                    pacing.play(draft, seat, move)

        services.change(self.live, play)
        self.wait(0)

    @property
    def away(self):
        return [bool(one and one["away"]) for one in self.connected[0].state["people"]]


@pytest.fixture
def party(monkeypatch):
    return lambda game="okey101", **options: Party(monkeypatch, game, **options)


def invite(game="okey101", **chosen):
    host = Client()
    return host, f"/tables/{start(host, game, friends=1, name='Ayşe', **chosen).key}/"


def join(path, name, status=302, client=None, **more):
    client = client or Client()
    return client, text(client.post(f"{path}join/", {"name": name, **more}), status)


def test_guests_need_only_a_name_partners_sit_opposite_and_bots_fill_the_rest():
    host, path = invite(rules="classic", partners="true", level="easy", clock="quick")
    invitation = text(Client().get(path))
    assert all(said in invitation for said in ("Ayşe", "are partners", "10 s a move"))
    guest, _ = join(path, " <b>Bora\u202e\0 ")
    join(path, "", client=guest, place=2)
    assert "&lt;b&gt;Bora<" in text(host.get(path))
    assert "Only the host" in text(guest.post(f"{path}start/"), 403)
    host.post(f"{path}start/")

    live = services.load(LiveTable.objects.get())
    assert {person.name for person in live.people.values()} == {"Ayşe", "<b>Bora"}
    assert max(live.people) - min(live.people) == 2
    assert sorted(player.name for player in live.players) == ["Guest", "Guest", "easy", "easy"]
    assert (live.table.turn_seconds, live.table.rules["partners"]) == (10, True)
    assert "<b>Bora" not in text(host.get(path))


def test_the_address_gives_no_seat_that_is_held():
    host, path = invite()
    assert "That seat is taken" in join(path, "Eve", 409, place=0)[1]
    assert "That seat is taken" in join(path, "Eve", 409, place=7)[1]
    for name in ("", " \u200b", "e" * 21):
        assert "Give a name of 1 to 20" in join(path, name, 400)[1]
    guests = [join(path, name)[0] for name in ("Bora", "Cem", "Eve")]
    assert "table is full" in join(path, "Dila", 409)[1]
    eve = {"person": Person.objects.get(name="Eve").pk}
    assert guests[0].post(f"{path}remove/", eve).status_code == 403
    host.post(f"{path}remove/", eve)
    host.post(f"{path}start/")
    for stranger in (guests[2], Client()):
        assert "already started" in join(path, "Ayşe", 409, stranger, place=0)[1]
        assert 'id="table-data"' not in stranger.get(path).text
    assert Person.objects.count() == 3


def test_the_next_to_have_come_is_host_and_the_last_to_go_closes_the_table():
    host, path = invite()
    guest, _ = join(path, "Bora")
    host.post(f"{path}leave/")
    assert "Start the match" in text(guest.get(path))
    guest.post(f"{path}leave/")
    assert not LiveTable.objects.exists()


def test_guests_may_start_once_the_host_has_been_gone_for_a_minute():
    _, path = invite()
    guest, _ = join(path, "Bora")
    table, hosts = LiveTable.objects.get(), Person.objects.filter(name="Ayşe")
    host, bora = (Holder(None, person.visitor) for person in table.people.all())

    def gone_for(seconds):
        hosts.update(seen_at=timezone.now() - timedelta(seconds=seconds))

    gone_for(61)
    assert [gathering.note_waiting(table, one) for one in (bora, host, bora)] == [True, True, False]
    assert 'start/" hidden>' in text(guest.get(path))
    assert guest.post(f"{path}start/").status_code == 403
    gone_for(61)
    assert not gathering.note_waiting(table, Holder(None, "a stranger"))
    assert 'start/">' in text(guest.get(path))
    assert guest.post(f"{path}remove/", {"person": hosts.get().pk}).status_code == 403
    guest.post(f"{path}start/")
    assert hosts.get().table.started


def test_a_seat_follows_its_account_to_another_device_and_leaves_the_cookie():
    seated, user = open_table("okey101"), make_user()
    user.set_password("a long secret")
    user.save()
    phone, laptop = visitor_at(seated), Client()
    phone.post("/login/", {"username": user.username, "password": "a long secret"})
    laptop.force_login(user)
    assert seated.key in text(laptop.get("/play/"))
    statuses = [each.get(seated.path).status_code for each in (phone, laptop, visitor_at(seated))]
    assert statuses == [200, 200, 404]


def test_time_beyond_a_moves_own_comes_from_the_bank_and_then_a_bot_plays(party):
    party = party(clock=(10, 30))
    first, second = party.pages[:2]
    assert first.state["clock"] == {"seconds": 10, "bank": 30}
    party.wait(25)
    first.move()
    party.wait(9)
    assert first.state["decision"] == 1
    second.move()
    party.wait(0)
    assert second.state["clock"] == {"seconds": 10, "bank": 30}
    assert [person.bank for person in party.live.people.values()] == [15, 30, 30, 30]
    party.wait(39.9)
    assert party.away == [False] * 4
    party.wait(0.1)
    assert (party.away, second.state["decision"]) == ([False, True, False, False], 2)
    assert second.send("move", decision=1, move={}) == {"stale": True}
    second.send("back")
    assert not second.state["people"][1]["away"]


def test_with_no_clock_a_bot_plays_only_while_somebody_is_not_connected(party):
    party = party(clock=(0, 0), places=[0, 2])
    first, other = party.pages
    party.wait(120)
    assert (first.state["decision"], first.state["clock"]) == (0, None)
    party.connected.remove(first)
    party.wait(19)
    assert other.state["prompt"] is None
    party.wait(5)
    assert party.away[0]
    assert other.state["prompt"]
    party.connected.clear()
    party.wait(120)
    assert party.live.asked == [2], "bots never play on by themselves"
    first.send("back")
    assert first.state["decision"] == 1
    assert not first.state["people"][0]["away"]


@pytest.mark.parametrize(("seconds", "restarted"), [(3600, False), (5, True)])
def test_downtime_runs_nobodys_clock_down(party, monkeypatch, seconds, restarted):
    party = party(clock=(10, 0))
    party.wait(8)
    party.now += timedelta(seconds=seconds)
    if restarted:
        monkeypatch.setattr(pacing, "_serving_since", party.now)
    party.wait(9)
    assert (party.live.length, party.away) == (0, [False] * 4)
    party.wait(16)
    assert party.away[0]


def test_a_new_hand_waits_until_all_are_ready_but_not_for_ever(party):
    party = party(places=[0, 1], hands=2)
    while party.live.match.deals == 1:
        party.pages[party.live.asked[0]].move()
        services.refresh(party.live)
    length = party.live.length
    party.pages[0].send("ready")
    party.wait(29)
    assert (party.live.length, party.live.asked) == (length, [])
    party.wait(1)
    assert party.live.asked


def at_a_contested_discard(party):
    seed, played, _seat = contested_discard()
    party = party("riichi", seed=seed)
    party.set_up(played)
    return party, [page for page in party.pages if page.state["prompt"]]


def test_claims_are_gathered_from_all_and_shown_only_when_their_time_is_over(party):
    party, claimants = at_a_contested_discard(party)
    assert len(claimants) > 1
    shown = [len(page.frames) for page in party.pages]
    calls = {page.view.seat: page.state["prompt"]["buttons"][0] for page in claimants}
    for page in claimants:
        assert page.move(calls[page.view.seat]["choices"][0]["move"]) == {}
    party.wait(2.9)
    assert [len(page.frames) for page in party.pages] == shown
    assert not any(page.state["prompt"] for page in party.pages)
    party.wait(0.1)
    winner = next(seat for seat, call in calls.items() if call["name"] != "chi")
    assert {page.frames[-1]["seat"] for page in party.pages} == {winner}


def test_silence_passes_and_whoever_asks_to_wait_has_their_clock(party):
    party, (thinker, *silent) = at_a_contested_discard(party)
    made = [page.state["decision"] for page in (thinker, *silent)]
    thinker.send("hold", decision=made[0])
    party.wait(89)
    assert thinker.state["prompt"]
    assert [page.state["decision"] - 1 for page in silent] == made[1:]
    party.wait(1)
    assert thinker.frames[-1]["snapshot"]["event"]["type"] == "tsumo"
    assert party.away == [False] * 4


def test_the_pause_stays_while_the_others_are_away_since_they_may_look_on(party):
    party = party("riichi", places=[0, 1])
    Person.objects.filter(place=1).update(away=True)
    own = party.pages[0]
    own.move()
    assert (own.state["pause"], own.frames[-1]["seat"]) == ("claims", 0)


def test_silence_never_lets_a_win_go(party):
    ron = scene("ron")
    party = party("riichi", seed=ron.seed)
    party.set_up(ron.played)
    hands = party.pages[ron.seat - 1].ask({"about": "hands"})
    party.pages[ron.seat].ask({"about": "move"})
    assert party.pages[ron.seat - 1].ask({"about": "hands"}) == hands
    party.wait(3)
    result = next(frame for frame in party.pages[0].frames[::-1] if frame["hold"])
    assert ron.seat in [won["seat"] for won in result["snapshot"]["result"]["wins"]]


def test_nothing_that_a_seat_hears_or_when_depends_on_who_could_call(party, monkeypatch):
    """Twin deals differ in the others' hands, so other seats can call, and at other moments."""
    seed, game = 11, get_game("riichi")

    def listen_in(choose, chance):
        table, heard, could_call = party("riichi", seed=seed, claims=2), [], []
        own = table.pages[0]
        while table.live.step < 22:
            for seat in table.live.asked:
                claims = table.live.is_claiming
                move = choose(table.live.match, seat)
                could_call += [(table.live.step, seat)] * claims
                # Another's pass may come at any moment, or never.
                if not (claims and seat and move.type == "none") or chance.random() < 0.3:
                    table.pages[seat].move(move.to_json())
            if table.live.table.pause:
                own.ask({"about": "hands"})
            table.wait(1)
            heard.append((table.now - table.began, own.heard[:]))
            own.heard.clear()
        return table.live.match, heard, set(could_call)

    match, heard, could_call = listen_in(Riichi.opponent, random.Random(1))
    log = match.log()
    monkeypatch.setattr(game, "start", Riichi.twin(match, seed, len(log)))
    _, twins, could_there = listen_in(lambda m, s: Riichi.recorded(m, s, log), random.Random(2))
    assert {step for step, _ in could_call} != {step for step, _ in could_there}
    assert twins == heard


def test_an_uploaded_bot_weighs_a_claim_during_the_pause(party):
    seed, played, seat = contested_discard()
    places = [place for place in range(4) if place != seat]
    party = party(
        "riichi", seed=seed, places=places, against=Player("b", version=make_version().pk)
    )
    party.set_up(played)
    assert party.live.awaited == [seat]
    assert party.live.asked


def test_only_the_host_replaces_uploaded_bots_or_the_next_while_the_host_is_away(party):
    party = party(places=[2, 0], against=Player("b", version=make_version(game="okey101").pk))
    host, guest = party.pages
    assert (host.state["host"], guest.state["host"]) == (True, False)
    assert guest.send("stand_in") == {"refused": {"why": "Only the host can do that."}}
    assert [player.level for player in guest.live.players] == [""] * 4
    party.connected.remove(host)
    party.wait(24)
    assert (guest.state["host"], guest.send("stand_in")) == (True, {})
    assert [player.level for player in guest.live.players] == ["", "normal", "", "normal"]


def test_a_house_bot_weighs_a_claim_half_way_through_the_pause(party):
    seed, played, seat = contested_discard()
    party = party("riichi", seed=seed, places=[place for place in range(4) if place != seat])
    party.set_up(played)
    table = party.live.table
    middle = table.since + timedelta(seconds=table.claim_seconds / 2)
    assert seat in party.live.may_answer
    assert pacing.next_deadline(party.live) == middle
    party.wait((middle - party.now).total_seconds())
    assert seat not in party.live.may_answer
    assert party.live.table.pause == "claims"
    assert pacing.next_deadline(party.live) > middle


def test_only_fixed_phrases_are_passed_on_and_not_in_a_flood(party):
    party = party()
    for phrase, seconds in (("hello", 1), ("oops", 1), ("luck", 0)):
        party.pages[1].send("say", phrase=phrase)
        party.wait(seconds)
    told = [news["people"][1]["said"] for news in party.pages[0].heard if "people" in news]
    assert [said[1] for said in told if said] == ["hello", "luck"]


def test_the_match_goes_on_for_the_others_until_the_last_has_left(party):
    party = party(places=[0, 1, 2])
    first, second, third = party.seats
    visitor_at(first).post(f"{first.path}leave/")
    assert 'id="table-data"' not in visitor_at(first).get(first.path).text
    user = make_user()
    services.adopt_guest(Holder(user.pk, second.person.visitor))
    delete_account(user)
    assert list(Person.objects.values_list("name", flat=True)) == ["Ayşe", "", "Cem"]
    assert party.pages[2].listen()["prompt"]
    visitor_at(third).post(f"{third.path}leave/")
    assert not LiveTable.objects.exists()


def test_a_rematch_takes_one_click_each_and_starts_when_all_have_come():
    seats = seat_friends("okey101", places=[0, 2], clock=(10, 30), hands=1, partners=True)
    LiveTable.objects.update(over=True)
    old, clients = LiveTable.objects.get(), [visitor_at(seated) for seated in seats]
    address = clients[1].post(f"{seats[0].path}rematch/")["Location"]
    assert "Start the match" in text(clients[1].get(address))
    assert list(LiveTable.objects.get(pk=old.pk).rematch.people.values_list("name")) == [("Bora",)]
    assert clients[0].post(f"{seats[0].path}rematch/")["Location"] == address
    new = Seated(address.split("/")[2], clients[0].cookies[COOKIE].value).live_match()
    assert (new.table.started, new.table.rules, new.table.turn_seconds) == (True, old.rules, 10)
    assert new.people[(new.seat + 2) % 4].name == "Bora"
    assert new.table.seed != old.seed


def test_in_a_rematch_a_bot_of_the_tables_level_takes_the_seat_of_one_who_does_not_come():
    ayse, _ = seat_friends("okey101", places=[0, 2], against=Player("easy", level="easy"))
    LiveTable.objects.update(over=True)
    gathering.start(rematch(ayse).people.get())
    players = LiveTable.objects.get(over=False).players
    assert sorted(player.level for player in players) == ["", "easy", "easy", "easy"]


def test_play_again_at_an_old_table_does_not_lead_to_a_rematch_that_is_over():
    seated = open_table("okey101")
    LiveTable.objects.update(over=True)
    first = rematch(seated)
    assert rematch(seated) == first
    LiveTable.objects.update(over=True)
    assert not rematch(seated).over
