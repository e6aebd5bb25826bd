"""Two friends in Chromium: the clock, asking to wait, coming back, and a rematch."""

from contextlib import ExitStack
from datetime import timedelta

import pytest
from django.db.models import F
from playwright.sync_api import expect

from tests.frontend.web.live_tables import finished_among_friends, seat_friends, sit_at_table
from tests.frontend.web.riichi_player import button
from tests.frontend.web.riichi_scenes import scene
from tests.frontend.web.test_friends import invite, join
from tile_arena.arena.tables import pacing, services
from tile_arena.arena.tables.models import LiveTable, Person

pytestmark = pytest.mark.long
PATIENT = {"timeout": 120_000}


@pytest.fixture
def sit(visit, live_server, monkeypatch):
    monkeypatch.setattr(pacing, "ABSENCE", timedelta(hours=1))
    with ExitStack() as stack:

        def sit_down(seated, watching=False):
            look = {"viewport": {"width": 390, "height": 700}, "reduced_motion": "reduce"}
            page = stack.enter_context(visit(live_server.url, **look))
            if watching:
                page.goto(seated.path)
                page.wait_for_selector("#watch-result h2")
            else:
                sit_at_table(page, live_server.url, seated)
            return page

        yield sit_down


def pass_time(seconds):
    earlier = F("since") - timedelta(seconds=seconds)
    LiveTable.objects.update(since=earlier, revision=F("revision") + 1)


def test_a_caller_asks_to_wait_runs_out_of_time_later_and_comes_back(sit):
    pon = scene("pon")
    places = [pon.seat, (pon.seat + 1) % 4]
    seats = seat_friends("riichi", pon.seed, places, clock=(3000, 60), claims=1000)
    live = seats[0].live_match()
    for moves in pon.played:
        for seat, move in moves.items():
            live.table.pause = ""
            pacing.play(live, seat, move)
    services.save(live)
    caller, other = map(sit, seats)
    button(caller, "hold").wait_for()
    button(caller, "hold").click()
    expect(caller.locator("#clock")).to_contain_text("+60", **PATIENT)
    assert other.is_hidden("#clock")
    pass_time(1100)
    button(caller, "pon").click()
    caller.wait_for_selector("#table .held:enabled")

    pass_time(3100)
    expect(other.locator(".portrait.away")).to_have_count(1, **PATIENT)
    expect(caller.locator("#table .held:enabled")).to_have_count(0, **PATIENT)
    caller.get_by_role("button", name="I am back").click()
    expect(other.locator(".portrait.away")).to_have_count(0, **PATIENT)


def test_a_guest_who_was_refused_a_seat_still_sees_the_host_go_and_can_start(visit, live_server):
    _, path = invite()
    with visit(live_server.url, expected_errors=["409"]) as page:
        page.goto(path)
        page.get_by_placeholder("Your name").fill("Bora")
        page.get_by_role("button", name="Sit down").click()
        page.wait_for_selector("#invitation")
        page.eval_on_selector("#sit-2", "button => { button.value = 0; button.click() }")
        expect(page.get_by_role("alert")).to_have_text("That seat is taken.", **PATIENT)
        join(path, "Cem")
        expect(page.locator("#seats")).to_contain_text("Cem", **PATIENT)
        assert page.is_visible("[role=alert]")
        Person.objects.filter(name="Ayşe").update(seen_at=F("seen_at") - timedelta(minutes=1))
        page.get_by_role("button", name="The host is away").click(**PATIENT)
        page.wait_for_selector(".okey-live .spot[data-name]")


def test_each_sees_who_wants_a_rematch_and_one_click_each_starts_it(sit):
    seats = finished_among_friends(partners=True)
    first, second = map(sit, seats)
    spectator = sit(seats[0], watching=True)
    first.get_by_role("button", name="Play again").click()
    expect(second.locator("#rematch-wanted")).to_contain_text("Ayşe", **PATIENT)
    second.get_by_role("button", name="Play again").click()
    for page in (first, second):
        page.wait_for_selector(".okey-live .spot[data-name]")
        assert seats[0].key not in page.url
    spectator.get_by_role("button", name="Play", exact=True).click()
    spectator.get_by_role("link", name="Watch the rematch").click(**PATIENT)
    expect(spectator.locator("#watch-live")).to_be_visible(**PATIENT)
