"""How often an address or a browser may ask for the pages that cost most."""

import time
from unittest import mock

import pytest
from django.test import Client

from tests import settings as defaults
from tests.factories import make_user
from tests.frontend.web.live_tables import open_table
from tests.frontend.web.test_play import visitor_at
from tile_arena.arena.core.errors import Unavailable
from tile_arena.frontend.web.live.visitors import COOKIE
from tile_arena.frontend.web.throttles import admit_socket, seconds_to_wait_at_a_table

pytestmark = pytest.mark.usefixtures("db")


@pytest.fixture(autouse=True)
def clock(settings):
    """It stands still. A browser gets 20 table requests at once, and an address 80."""
    settings.ARENA_REQUESTS_A_MINUTE = 60
    with mock.patch("rest_framework.throttling.SimpleRateThrottle.timer") as timer:
        timer.return_value = time.time()
        yield timer


def test_a_browser_that_floods_waits_alone_and_loses_nothing(clock):
    seated, neighbour = open_table("riichi"), open_table("riichi")
    client = visitor_at(seated)
    assert [client.get(seated.path).status_code for _ in range(20)] == [200] * 20
    for _ in range(80):
        refused = client.post(f"{seated.path}leave/")
        assert (refused.status_code, refused["Retry-After"]) == (429, "20")
    assert client.get(seated.path)["Refresh"] == "20"
    assert visitor_at(neighbour).get(neighbour.path).status_code == 200
    clock.return_value += 20
    assert client.get(seated.path).status_code == 200


def test_a_flood_with_no_cookie_keeps_out_neither_invited_friends_nor_accounts():
    assert [Client().get("/tables/none/").status_code for _ in range(21)] == [404] * 20 + [429]
    assert Client(REMOTE_ADDR="192.0.2.1").get("/tables/none/").status_code == 404
    neighbour = Client()
    neighbour.force_login(make_user())
    assert neighbour.get("/tables/none/").status_code == 404


def test_spectators_have_a_limit_of_their_own_and_so_hold_up_no_player():
    asked = [Client().get("/watch/tables/none/hand/").status_code for _ in range(81)]
    assert asked == [200] * 80 + [429]
    assert Client().get("/watch/tables/none/").status_code == 429
    assert Client().get("/tables/none/").status_code == 404


@pytest.mark.parametrize(("address", "most"), [("/ws/watch/key/", 80), ("/ws/tables/key", 20)])
def test_opening_a_socket_counts_as_a_request(rf, address, most):
    for _ in range(most):
        admit_socket(rf.get(address))
    with pytest.raises(Unavailable):
        admit_socket(rf.get(address))


def test_new_cookies_and_new_addresses_of_one_ipv6_network_gain_nothing():
    def status(number, network=1):
        client = Client(REMOTE_ADDR=f"2001:db8:0:{network}::{number}")
        client.cookies[COOKIE] = f"{number:043}"
        return client.get("/tables/none/").status_code

    assert [status(number) for number in range(81)] == [404] * 80 + [429]
    assert status(1, network=2) == 404


def test_the_api_counts_one_ipv6_network_as_one_address():
    asked = [Client(REMOTE_ADDR=f"2001:db8::{n}").get("/api/v1/bots/") for n in range(61)]
    assert [answer.status_code for answer in asked] == [200] * 60 + [429]


@pytest.mark.parametrize(
    ("address", "usual", "most"), [("/play/okey101/", 302, 6), ("/matches/open/", 400, 3)]
)
def test_starting_tables_and_opening_logs_are_throttled(clock, address, usual, most):
    assert [Client().post(address).status_code for _ in range(most + 1)] == [usual] * most + [429]
    assert "Refresh" not in Client().post(address)
    assert Client().get(address).status_code == 200
    assert Client(REMOTE_ADDR="192.0.2.1").post(address).status_code == usual
    clock.return_value += 60
    assert Client().post(address).status_code == usual


def test_a_tables_replay_counts_as_opening_a_log():
    seated = open_table("riichi")
    asked = [visitor_at(seated).get(f"{seated.path}replay/").status_code for _ in range(4)]
    assert asked == [409, 409, 409, 429]


def test_by_default_fifteen_requests_a_second_are_never_throttled(settings, clock, rf):
    settings.ARENA_REQUESTS_A_MINUTE = defaults.ARENA_REQUESTS_A_MINUTE
    request = rf.get("/")
    for _ in range(15 * 30):
        clock.return_value += 1 / 15
        assert seconds_to_wait_at_a_table(request) == 0
