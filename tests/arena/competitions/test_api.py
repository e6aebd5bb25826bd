import csv
import io
import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.arena.competitions.helpers import (
    bot,
    fresh,
    make_bots,
    make_season,
    play_out,
    play_round,
    table,
)
from tests.factories import api_client, make_user, make_version
from tile_arena.arena.api.serializers import seasons
from tile_arena.arena.competitions import selectors
from tile_arena.arena.competitions.export import as_text
from tile_arena.arena.competitions.models import Season
from tile_arena.arena.matches.models import Match, MatchSet

pytestmark = pytest.mark.usefixtures("house")

SEASONS = "/api/v1/seasons/"
READS = {
    "": seasons.SeasonDetailSerializer,
    "entrants/": seasons.SeasonEntrantSerializer,
    "standings/": seasons.SeasonRowSerializer,
    "rounds/": seasons.SeasonRoundSerializer,
    "bracket/": seasons.SeasonRoundSerializer,
    "race/": seasons.SeasonRaceSerializer,
    "audit/": seasons.SeasonActSerializer,
    "standings/csv/": None,
}
ACTS = ("start", "pause", "resume", "cancel", "withdraw", "disqualify", "void", "replay", "retry")


@pytest.fixture
def organiser():
    user, staff = make_user("ada"), api_client(make_user(staff=True))
    assert api_client(user).post("/api/v1/organisers/", {"user": "ada"}).status_code == 403
    assert staff.post("/api/v1/organisers/", {"user": "ada"}, format="json").status_code == 200
    return api_client(user)


def post(client, url, status=200, **body):
    response = client.post(url, body, format="json")
    assert response.status_code == status, response.content
    return response.json()


def test_an_organiser_runs_a_season_by_api_alone(organiser):
    keys = {"name": "Club", "game": "riichi", "rounds": 2, "deals": 1, "entry": "code"}
    made = post(organiser, SEASONS, 201, **keys)
    url, bots = f"{SEASONS}{made['id']}/", make_bots(5)
    assert organiser.patch(url, {"playoff": 2}, format="json").json()["description"]["playoff"] == 2
    owner = api_client(bots[0].owner)
    post(owner, url + "entrants/", 403, bots=[bots[0].pk])
    post(owner, url + "entrants/", 201, bots=[bots[0].pk], join_code=made["join_code"])
    post(organiser, url + "entrants/", 201, bots=[one.pk for one in bots[1:]])
    assert post(organiser, url + "start/")["progress"]["round"] == 1
    season = play_round(Season.objects.get())
    assert post(organiser, url + "pause/")["state"] == "paused"
    assert [one["id"] for one in owner.get(SEASONS + "?state=paused").json()["results"]] == [
        season.pk
    ]
    post(organiser, url + "void/", match=Match.objects.first().pk)
    post(organiser, url + "replay/", round=1, reason="Start again.")
    post(owner, url + "withdraw/", bot=bots[0].pk)
    post(organiser, url + "disqualify/", bot=bots[1].pk)
    post(organiser, url + "retry/", 409)
    post(organiser, url + "resume/")
    play_out(season)
    assert api_client().get(SEASONS + "?name=CLUB").json()["results"][0]["champion"] == "b03"
    following = post(organiser, url + "next/", 201)
    assert (following["name"], following["entrants"]) == ("Club 2", 3)
    assert post(organiser, f"{SEASONS}{following['id']}/cancel/")["state"] == "cancelled"
    trail = [(a["by"], a["action"]) for a in owner.get(url + "audit/?limit=5").json()["results"]]
    assert trail == [
        (None, "finished"),
        ("ada", "resumed"),
        ("ada", "disqualified"),
        (bots[0].owner.username, "withdrew"),
        ("ada", "replayed"),
    ]


def test_settings_may_be_sent_as_a_toml_file(organiser):
    text = '[bracket]\r\nname = "Kupa"\r\ngame = "okey101"\r\n'.encode("utf-8-sig")
    made = organiser.post(SEASONS, text, content_type="application/toml")
    assert (made.status_code, made.json()["kind"]) == (201, "bracket")
    bad = organiser.post(SEASONS, "name = Kupa", content_type="application/toml")
    assert (bad.status_code, "double quotes" in bad.json()["detail"]) == (400, True)


def test_bad_settings_are_answered_key_by_key(organiser):
    assert set(post(organiser, SEASONS, 400, name="x", deals=-1)["fields"]) == {
        *("game", "rounds", "deals")
    }
    url = f"{SEASONS}{make_season(start=False).pk}/"
    assert organiser.post(SEASONS, [1], format="json").status_code == 400
    assert organiser.patch(url, [1], format="json").status_code == 400


def test_nobody_else_may_change_a_season(organiser):
    season = play_round(make_season(4, rounds=2))
    url = f"{SEASONS}{season.pk}/"
    body = {"bot": bot("b01").pk, "match": Match.objects.first().pk, "round": 1}
    before = season.acts.count()
    for client, status in (api_client(), 401), (api_client(make_user()), 403), (organiser, 403):
        for act in (*ACTS, "next"):
            post(client, f"{url}{act}/", status, **body)
        assert client.patch(url, {"repeat": 1}, format="json").status_code == status
    post(api_client(make_user()), SEASONS, 403)
    assert season.acts.count() == before


def test_no_route_gives_away_a_seed_and_only_the_organiser_sees_the_join_code(organiser):
    seed = 0x1234567890ABCDEF1234567890ABCDEF
    season = play_round(make_season(4, rounds=2, playoff=4, seed=seed, join_code="sesame"))
    hidden = [str(seed), format(seed, "x"), MatchSet.objects.get(state="queued").seeds]
    urls = [SEASONS, *(f"{SEASONS}{season.pk}/{route}" for route in READS)]
    for client in (api_client(), api_client(bot("b01").owner), organiser):
        seen = "".join(client.get(url).content.decode() for url in urls)
        assert "b01" in seen
        assert not [secret for secret in [*hidden, "sesame"] if secret in seen]
    staff = api_client(make_user(staff=True))
    seen = "".join(staff.get(url).content.decode() for url in urls)
    assert [secret for secret in [*hidden, "sesame"] if secret in seen] == ["sesame"]


def test_reading_takes_as_many_queries_for_a_long_season_as_for_a_short_one():
    bots, counts = make_bots(16), []
    for size in (4, 16):
        season = play_out(
            make_season(bots[:size], name=f"of {size}", rounds=size // 4, playoff=size)
        )
        with CaptureQueriesContext(connection) as queries:
            answers = {route: api_client().get(f"{SEASONS}{season.pk}/{route}") for route in READS}
            api_client().get(SEASONS)
        counts.append(len(queries))
    assert counts == [33, 33]
    for route, shape in list(READS.items())[:-1]:
        body = answers[route].json()
        assert set(body.get("results", [body])[0]) == set(shape().fields), "the schema is complete"


def test_the_points_race_ends_at_the_table():
    season = play_out(make_season(5, rounds=3))
    race = selectors.points_race(season)
    assert race["rounds"] == [1, 2, 3]
    assert [(one["bot"], one["points"][-1]) for one in race["series"]] == table(
        season, "bot", "points"
    )


def test_the_csv_holds_the_table_with_names_as_text_and_numbers_as_numbers():
    names = {"007": "@ada", "b": "Çağrı", "c": "-1+1", "d": "bob"}
    bots = [make_version(name, owner=make_user(owner)).bot for name, owner in names.items()]
    response = api_client().get(f"{SEASONS}{play_out(make_season(bots)).pk}/standings/csv/")
    rows = list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))
    assert [(row["bot"], row["owner"], row["points"], row["firsts"]) for row in rows] == [
        ("'007", "'@ada", "12", "4"),
        ("b", "Çağrı", "4", "0"),
        ("c", "'-1+1", "-4", "0"),
        ("d", "bob", "-12", "0"),
    ]


def test_a_brackets_csv_gives_stage_and_champion_and_can_suit_excel_under_turkish_settings():
    address = f"{SEASONS}{play_out(make_season(5, kind='bracket')).pk}/standings/csv/"

    def read(query, delimiter):
        lines = api_client().get(address + query).content.decode("utf-8-sig").splitlines()
        return list(csv.DictReader(lines, delimiter=delimiter))

    plain, turkish = read("", ","), read("?separator=semicolon", ";")
    assert list(plain[0])[20:] == ["remote", "stage", "champion"]
    assert [(row["stage"], row["champion"]) for row in plain] == [
        *(("final", "yes"), ("final", "no"), ("final", "no"), ("final", "no")),
        ("qualifying", "no"),
    ]
    assert "," in turkish[1]["expected_place"]
    assert turkish == [{key: cell.replace(".", ",") for key, cell in row.items()} for row in plain]
    assert api_client().get(f"{address}?separator=pipe").status_code == 400


@pytest.mark.parametrize(
    "name", ["=A1", "+1", "\t=A1", "＝A1", "1e5", "3-4", "TRUE", "mar-1", "Eylül1"]
)
def test_what_a_spreadsheet_would_run_or_convert_is_marked_as_text(name):
    assert as_text(name) == f"'{name}"


def test_every_reading_of_a_season_in_any_phase_is_plain_json():
    season = make_season(5, playoff=4, start=False)
    for route in READS:
        assert api_client().get(f"{SEASONS}{season.pk}/{route}").status_code == 200
    assert api_client().get(f"{SEASONS}{season.pk + 1}/").status_code == 404
    assert json.loads(json.dumps(selectors.detail(fresh(season))))["progress"]["rounds"] == 2


def test_the_schema_describes_the_list_of_seasons_as_a_page():
    paths = api_client().get("/api/v1/schema/").json()["paths"]
    answer = paths[SEASONS]["get"]["responses"]["200"]["content"]["application/json"]
    assert answer["schema"] == {"$ref": "#/components/schemas/PageOfSeasonSummary"}
