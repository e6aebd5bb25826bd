"""An embedded arena whose one disk fills up: database, store, locks and cache together."""

import os
import re
from contextlib import closing

import httpx
import pytest

from tests.servers.arenas import Arena
from tests.servers.database_probe import POLL_SECONDS, DatabaseProbe
from tests.servers.namespaces import filled, with_small_disk
from tests.servers.seeded_season import SETTINGS, SeasonSize, SeededSeasons
from tests.servers.waiting import wait_for

SIZE = SeasonSize(tables=1, rounds=6, deals=1)
MEGABYTES = 64

pytestmark = [
    pytest.mark.long,
    pytest.mark.skipif(os.geteuid() != 0, reason="mounting a file system takes root"),
]


def fill_up_during_a_set(probe, home):
    """Until the scheduler has twice seen its lease expired. False if the set had just ended."""
    lapsed = "SELECT min(lease_until) < datetime('now', '-6 seconds') FROM matches_matchset"
    wait_for(probe.first_attempts, "a set", pause=POLL_SECONDS)
    # An empty journal has no room of its own left to use again.
    wait_for(lambda: probe.value("PRAGMA wal_checkpoint(TRUNCATE)") == 0, "a checkpoint")
    with filled(home, MEGABYTES):
        wait_for(lambda: probe.value(lapsed) or not probe.first_attempts())
        return bool(probe.first_attempts())


def test_work_resumes_by_itself_once_there_is_room(tmp_path):
    home = tmp_path / "home"
    home.mkdir()

    def play():
        env = SETTINGS | {"ARENA_LEASE_SECONDS": "5"}
        with (
            closing(Arena(tmp_path, env, ladder=False)) as arena,
            closing(DatabaseProbe(arena)) as probe,
        ):
            arena.start_embedded(workers=1)
            seasons = SeededSeasons(arena, SIZE)
            season = seasons.start("full")
            while not fill_up_during_a_set(probe, home):
                pass
            wait_for(lambda: probe.is_over(season), "the season")
            outcome = seasons.audit(season)
            assert outcome.problems(SIZE, outcome) == []
            assert probe.value("SELECT sum(failures) FROM matches_matchset") == 0
            assert "Traceback" not in arena.log()

    with_small_disk(home, MEGABYTES, play)


def test_the_ladder_pauses_in_time_and_a_full_disk_gives_no_500(tmp_path):
    home = tmp_path / "home"
    home.mkdir()

    def play():
        env = {"ARENA_METRICS_TOKEN": "sesame", "TMPDIR": str(home)}
        with closing(Arena(tmp_path, env)) as arena, closing(DatabaseProbe(arena)) as probe:
            arena.start_embedded(workers=1)
            user = arena.add_user("ada")
            api = arena.client(user)
            with httpx.Client(base_url=arena.url, trust_env=False, timeout=120) as site:
                wait_for(lambda: site.get("/readyz").is_success and count_matches(probe), "play")
                space = os.statvfs(home)
                (home / "ballast-1").write_bytes(
                    bytes(space.f_bavail * space.f_frsize - (12 << 20))
                )
                wait_for(lambda: not site.get("/readyz").json()["disk"], "/readyz to fail")
                wait_for(lambda: not api.get("status/").json()["sets"]["running"], "a pause")
                played = count_matches(probe)
                assert "Disk space is low" in arena.log()
                assert "Disk space is low" in site.get("/status/").text
                assert send_form(site, "/play/riichi/").is_redirect

                wait_for(
                    lambda: probe.value("PRAGMA wal_checkpoint(TRUNCATE)") == 0, "a checkpoint"
                )
                with filled(home, MEGABYTES):
                    visit_everything(site, api, user)
                assert count_matches(probe) == played
                (home / "ballast-1").unlink()
                wait_for(lambda: site.get("/readyz").is_success, "/readyz to pass")
                wait_for(lambda: count_matches(probe) > played, "the ladder")
                assert send_form(site, "/play/riichi/").is_redirect
            assert "Traceback" not in arena.log()

    with_small_disk(home, MEGABYTES, play)


def count_matches(probe):
    return probe.value("SELECT count(*) FROM matches_match")


def send_form(site, path, files=None, **fields):
    token = re.search(r'csrfmiddlewaretoken" value="(\w+)', site.get(path).text)[1]
    return site.post(path, data={"csrfmiddlewaretoken": token, **fields}, files=files)


def visit_everything(site, api, user):
    pages = ["", "play/", "rankings/riichi/", "matches/", "matches/1/", "matches/1/replay/"]
    pages += ["bots/1/", "seasons/", "status/", "login/", "healthz", "api/v1/matches/1/log/"]
    pages += [f"api/v1/{name}/" for name in ("bots", "matches", "logs", "sets", "status", "games")]
    assert {page for page in pages if site.get(f"/{page}").status_code != 200} == set()
    scraped = site.get("/metrics", headers={"Authorization": "Bearer sesame"}).text
    assert 'arena_disk_free_bytes{holds="store"} 0.0' in scraped
    small, large = ({"archive": ("bot.py", b"#" * size)} for size in (10, 3 << 20))
    bot = {"name": "mine", "game": "riichi"}
    for answer in [
        send_form(site, "/play/okey101/"),
        send_form(site, "/login/", username="ada", password=user["password"]),
        send_form(site, "/matches/open/", files=large),
        api.post("tokens/", json={"name": "another"}),
        *(api.post("bots/", data=bot, files=files) for files in (small, large)),
    ]:
        assert (answer.status_code, "Try again" in answer.text) == (503, True), answer.url
