"""`arena stats`, against what the referee and the server make of the same matches."""

import json

import pytest

from tests.frontend.web.replays import house_log, stored_match
from tile_arena.arena.matches.files import read_log
from tile_arena.arena.ratings.figures import statistics_of, value_of
from tile_arena.arena.ratings.records import totals_of
from tile_arena.engine.games import FOLDERS, get_game
from tile_arena.engine.records import pack, unpack
from tile_arena.workers.local.play import play_bots
from tile_arena.workers.local.stats import Stats

SHORT = {"riichi": {"east_only": True}, "okey101": {"hands": 1}}


def test_places_are_those_of_arena_play_in_both_games(arena_cli, tmp_path):
    expected = {}
    for game in FOLDERS:
        bots, logs = ["normal", "easy", "random", "random"], tmp_path / "logs" / game
        run = play_bots(game, bots, matches=4, seed=1, options=SHORT[game], jobs=1, logs=logs)
        expected[game] = run.bots[0]
    (tmp_path / "logs/broken.json").write_text("{")
    done = arena_cli("stats", "logs", "--json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["matches"], len(found["skipped"])) == (0, 8, 1)
    assert "Skipped logs/broken.json" in done.stderr
    players = {(row["game"], row["name"]): row for row in found["players"]}
    for game, bot in expected.items():
        row = players[game, "normal"]
        assert (row["matches"], players[game, "random"]["matches"]) == (4, 8)
        for name, figure in bot.places.to_json().items():
            assert row[name] == pytest.approx(figure)
        assert row["statistics"]["final_score"] == bot.score / 4


@pytest.mark.django_db
@pytest.mark.parametrize("game", FOLDERS)
def test_the_statistics_are_the_servers(game, storage):
    match = stored_match(game)
    stats, first, *rest = Stats(), *map(json.loads, unpack(read_log(match)).splitlines())
    stats.add(unpack(pack([first | {"names": list("abcd")}, *rest])))
    totals = totals_of(match.set.entries.get(position=0))
    server = {each.name: value_of(totals, each) for each in statistics_of(get_game(game))}
    ours = stats.players[game, "a"].to_json()["statistics"]
    assert server.keys() - ours.keys() == {"cpu_ms_per_move", "faults_per_match", "faulty_matches"}
    assert ours == pytest.approx({name: server[name] for name in ours})


def test_tenhou_games_and_parts_of_them_are_counted(arena_cli, test_data):
    whole = test_data / "riichi/games/mjlog/2010081709gm-00a9-0000-fe3371ad.xml"
    part = test_data / "riichi/games/tenhou6_hands/mjai-reviewer_chankan.json"
    found = json.loads(arena_cli("stats", whole, part, "--json").stdout)
    assert (found["matches"], found["excerpts"], found["skipped"]) == (1, 1, [])
    assert sorted(row["mean_place"] for row in found["players"][:4]) == [1, 2, 3, 4]
    last = json.loads(arena_cli("stats", part, "--json").stdout)["players"][-1]
    assert (last["matches"], last["mean_place"], last["statistics"]["bust_rate"]) == (0, None, None)
    assert last["statistics"]["win_rate"] is not None


def test_the_meta_beside_a_log_is_not_taken_for_a_record(arena_cli, tmp_path):
    (tmp_path / "log").write_bytes(pack(house_log("okey101")))
    (tmp_path / "log.meta").write_text('{"seat": 0, "hand": 1, "in_hand": 0, "meta": "a"}')
    assert json.loads(arena_cli("stats", "log", "log.meta", "--json").stdout)["skipped"] == []
    assert arena_cli("verify", "log", "log.meta").returncode == 0
    assert arena_cli("verify", "log.meta").returncode == 1


def test_the_table_and_the_refusals(arena_cli, tmp_path):
    (tmp_path / "log").write_bytes(pack(house_log("okey101", names=["[red]a", "b", "c", "d"])))
    (tmp_path / "junk").write_text("junk")
    shown = arena_cli("stats", "log", "--player", "[red]a").stdout
    assert shown.count("[red]a") == 2
    assert "Opening rate" in shown
    for arguments, why in [
        (["log", "--player", "z"], "nobody is named 'z'"),
        (["log", "lost"], "lost: there is no such file"),
        (["junk"], "not a record"),
    ]:
        done = arena_cli("stats", *arguments)
        assert (done.returncode, why in done.stderr) == (1, True)
