"""One's own record and reviews on the site: what the pages show, and to whom."""

import gzip
import json
import re
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone, translation

from tests.arena.history.helpers import COOKIE, GUEST, keep, work
from tests.factories import make_user
from tests.frontend.web.live_tables import SHORTEST, open_table
from tests.frontend.web.replays import MARKUP
from tests.frontend.web.test_play import visitor_at
from tile_arena.arena.history.models import Holder, Review
from tile_arena.arena.history.selectors import log_of
from tile_arena.arena.jobs.models import State, Worker
from tile_arena.arena.tables import services
from tile_arena.engine.games import get_game
from tile_arena.workers.local.review import review_record

pytestmark = pytest.mark.usefixtures("db")
PASSWORD = "a long enough password"
POLL = {"HX-Request": "true"}


@pytest.fixture
def guest():
    client = Client()
    client.cookies["visitor"] = COOKIE
    return client


def listed(client, query=""):
    return re.findall(r'href="/tables/(\w+)/replay/"', client.get(f"/record/{query}").text)


def replay_data(page):
    return json.loads(re.search(r'<script id="replay"[^>]*>(.*?)</script>', page.text)[1])


def test_the_record_lists_every_match_in_pages_with_a_fixed_number_of_queries(guest):
    def queries():
        with CaptureQueriesContext(connection) as made:
            guest.get("/record/")
        return len(made)

    assert "You have not finished a match yet." in guest.get("/record/").text
    riichi, first = keep(GUEST, game="riichi"), keep(GUEST)
    few = queries()
    keys = [first.key, *(keep(GUEST).key for _ in range(20))][::-1]
    assert queries() == few
    assert (listed(guest), listed(guest, "?page=2")) == (keys[:20], keys[20:])
    assert listed(guest, "?game=riichi") == [riichi.key]
    assert listed(guest, "?game=chess&page=x") == keys[:20]
    page = guest.get("/record/?game=riichi").text
    assert "Deal-in rate" in page
    assert "a worker has yet to work out: 1." in page


def test_partners_are_listed_with_the_sum_that_placed_them(guest):
    seats = keep(GUEST, partners=True).seats.all()
    sums = sorted([seats[0].score + seats[2].score, seats[1].score + seats[3].score] * 2)
    shown = re.findall(r'"quiet small">(-?\d+)</span></li>', guest.get("/record/").text)
    assert list(map(int, shown)) == sums


@pytest.mark.parametrize(
    ("game", "missed", "counts"),
    [
        ("okey101", range(2, 3), True),
        ("okey101", range(3, 9), False),
        pytest.param("riichi", range(10, 30), False, marks=pytest.mark.long),
    ],
)
def test_moves_that_a_bot_made_for_somebody_are_not_taken_for_theirs(game, missed, counts):
    seated = open_table(game, against="easy", seat=1, **SHORTEST[game])
    live, own = seated.live_match(), []
    while not live.match.over:
        move, away = live.house_move(1, "easy"), live.decision in missed
        own += [] if away else [live.decision]
        live.answer(1, move, fault=away)
        live.play_house_moves()
    services.save(live)
    client = visitor_at(seated)
    record = client.get("/record/").text
    assert f"Moves that a bot made for you: {len(missed)}." in record
    assert ("Mean place" in record, "not in your statistics" in record) == (counts, not counts)

    review = client.post(f"{seated.path}review/")["Location"]
    work()
    page, steps = client.get(review), get_game(game).steps(log_of(Review.objects.get().match))
    made = [(step.hand, step.numbers[1]) for step in steps if 1 in step.moves]
    assert len(made) == live.decision
    noted = sorted((note["hand"], note["move"]) for note in replay_data(page)["notes"])
    assert noted == [made[number] for number in own]
    assert f"leaves out: {len(missed)}." in page.text


def test_a_match_opens_only_for_those_who_sat_at_it(guest):
    ada, friend, stranger = make_user(), Client(), Client()
    friend.force_login(ada)
    stranger.force_login(make_user(staff=True))
    match = keep("easy", (GUEST, MARKUP), (Holder(ada.pk, ""), "ada"))
    table = f"/tables/{match.key}/"
    review = guest.post(f"{table}review/")["Location"]
    assert Review.objects.get().seat == 1
    for outsider in (Client(), stranger):
        for address in (f"{table}replay/", f"{table}log/", review):
            assert outsider.get(address).status_code == 404
        assert outsider.post(f"{table}review/").status_code == 404
        assert outsider.get(f"{review}progress/").content == b""
        assert listed(outsider) == []
    assert friend.post(f"{table}review/", {"seat": 1})["Location"] == review
    names = replay_data(friend.get(f"{table}replay/"))["names"]
    assert names == ["Easy", MARKUP, "ada (you)", "Easy"]
    assert MARKUP not in friend.get("/record/").text + friend.get(f"{table}replay/").text
    log = gzip.decompress(friend.get(f"{table}log/").content).decode()
    assert get_game("okey101").verify(log).places == [seat.place for seat in match.seats.all()]


@pytest.mark.parametrize("way", ["/login/", "/signup/"])
def test_a_guests_matches_follow_them_into_an_account(guest, settings, way):
    settings.ARENA_SIGN_UP = "open"
    match, others = keep(GUEST), keep(Holder(None, "another browser"))
    if way == "/login/":
        make_user("ada", password=PASSWORD)
    sent = {"username": "ada"} | dict.fromkeys(("password", "password1", "password2"), PASSWORD)
    assert guest.post(way, sent).status_code == 302
    guest.post("/logout/")
    assert listed(guest) == []
    assert guest.get(f"/tables/{match.key}/replay/").status_code == 404
    phone = Client()
    phone.post("/login/", sent)
    assert listed(phone) == [match.key]
    assert others.seats.get(seat=0).user is None


def test_the_waiting_page_says_what_is_going_on(guest):
    address = f"/tables/{keep(GUEST).key}/review/"
    first, second = (guest.post(address, {"seat": seat})["Location"] for seat in (0, 1))
    assert "You have 2 reviews waiting" in guest.post(address, {"seat": 2}).text
    for seat in ("4", "-1", "x", ""):
        assert guest.post(address, {"seat": seat}).status_code == 400
    assert "No worker is running" in guest.get(first).text
    assert guest.get(f"{first}progress/?seen=no-worker", headers=POLL).status_code == 204
    Worker.objects.create(name="one", seen_at=timezone.now())
    assert "in a moment" in guest.get(f"{first}progress/?seen=no-worker", headers=POLL).text
    assert "Reviews ahead of this one: 1." in guest.get(second).text

    Review.objects.filter(seat=0).update(state=State.PARKED)
    assert guest.get(f"{first}progress/", headers=POLL)["HX-Refresh"] == "true"
    assert "The review failed" in guest.get(first).text
    again = guest.post(address, {"seat": 0})["Location"]
    work()
    assert replay_data(guest.get(again))["notes"]


def offer_of(page):
    form = re.search(r'<section class="card" id="offer">.*?</section>', page.text, re.DOTALL)[0]
    fields = re.findall(r'name="(content|name)" value="(.*?)"', form)
    return re.search('action="(.*?)"', form)[1], {name: unescape(text) for name, text in fields}


def test_an_opened_tenhou_record_is_reviewed_for_the_browser_that_sent_it(client):
    log = log_of(keep(GUEST, game="riichi"))
    record = get_game("riichi").convert(log, "tenhou6")
    opened = client.post("/matches/open/", {"log": SimpleUploadedFile("my.json", record.encode())})
    assert not Review.objects.exists()
    address, fields = offer_of(opened)
    review = client.post(address, {**fields, "seat": 2})["Location"]
    work()

    page, expected = client.get(review), review_record(record, 2, "hard")
    notes = replay_data(page)["notes"]
    assert len(notes) == len(expected.verdicts)
    differences = [(one.hand, one.move) for one in expected.differences]
    assert [(note["hand"], note["move"]) for note in notes[: len(differences)]] == differences
    assert 'data-start="#hand={}&amp;move={}&amp;seat=2'.format(*min(differences)) in page.text
    assert offer_of(page) == (address, fields)
    assert review in client.get("/record/").text
    assert Client().get(review).status_code == 404


def test_a_file_that_cannot_be_reviewed_gets_the_reason(client):
    for content in ("", "not base64", "ğ"):
        sent = client.post("/matches/open/review/", {"content": content, "seat": 0})
        assert (sent.status_code, "did not arrive" in sent.text) == (400, True)
    sent = client.post("/matches/open/review/", {"content": "eA==", "name": "a\0b", "seat": 0})
    work()
    with translation.override("en"):  # a request leaves its language active
        page = client.get(sent["Location"], headers={"Accept-Language": "tr"})
    assert (page.status_code, "Bu kayıt incelenemiyor: bu" in page.text) == (409, True)
