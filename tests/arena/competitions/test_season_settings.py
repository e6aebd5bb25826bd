import json
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tile_arena.arena.competitions.errors import BadSeasonSettings
from tile_arena.arena.competitions.season_file import SIZE_LIMIT, read_season_file
from tile_arena.arena.competitions.season_settings import KEYS, parse_settings
from tile_arena.arena.core.contract import Limits

CLEAN = """\
name = "Kış Ligi"
game = "riichi"
rounds = 5
place_points = [4, 2, 1, 0]
deadline = 2030-03-01T18:00:00+03:00
round_every = "1d 12h"

[options]
red_fives = false

[limits]
move_seconds = 0.5
"""
LEAST = {"name": "Cup", "game": "riichi", "rounds": 1}


def read(data):
    return parse_settings(read_season_file(data if isinstance(data, bytes) else data.encode()))


def test_a_file_gives_typed_values():
    season = read(CLEAN)
    assert (season.name, season.rounds, season.place_points) == ("Kış Ligi", 5, (4, 2, 1, 0))
    assert season.deadline == datetime(2030, 3, 1, 15, tzinfo=UTC)
    assert season.round_every == timedelta(hours=36)
    assert season.limits == Limits(move_seconds=0.5)
    assert not season.rule_set.red_fives


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN + "\x1a",
        CLEAN.replace("riichi", "ｒｉｉｃｈｉ"),
        CLEAN.replace(" = ", "\xa0=\xa0"),
        CLEAN.replace("ş", "s\u0327"),
        CLEAN.replace("rounds = 5", 'Rounds = "5"').replace('"riichi"', '" Riichi"'),
        CLEAN.replace("round_every", "round-every").replace("[limits]", "[LIMITS]"),
        CLEAN.replace('"1d 12h"', '"36 hours"').replace("[4, 2, 1, 0]", '"4; 2; 1; 0"'),
        CLEAN.replace("2030-03-01T18:00:00+03:00", '"2030-03-01 15:00Z"'),
        "[season]\n" + CLEAN,
        CLEAN.encode("utf-16-le"),
        "[Season]\n" + CLEAN.replace("[options]", "[Season.options]"),
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(saved):
    assert read(saved) == read(CLEAN)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("", "empty"),
        ("# nothing yet\n", "empty"),
        (CLEAN.encode("cp1254"), "line 1 is not UTF-8"),
        (b"GIF89a\0\0", "save the file as UTF-8"),
        (b"PK\x03\x04", "plain text"),
        pytest.param("#" * (SIZE_LIMIT + 1), "64 KiB at most", id="long"),
        pytest.param("a = " + "[" * 5000, "nested", id="deep"),
        (CLEAN.replace('"riichi"', "riichi"), "line 2 .* double quotes"),
        (CLEAN.replace('"riichi"', "“riichi”"), "line 2 .* straight quotes"),
        (CLEAN.replace("false", "False"), "line 9 .* small letters"),
        (CLEAN.replace("0.5", "0,5"), "line 12 .* with a point"),
        (CLEAN.replace("rounds = 5", "rounds: 5"), "line 3 .* equals sign"),
        (f"```toml\n{CLEAN}```", "line 1 .* code fence"),
        ("rounds = 1\n" + CLEAN, "line 4 .* given twice"),
        ("Rounds = 1\n" + CLEAN, "'rounds' is given twice"),
        (CLEAN.replace("+03:00", ""), "deadline: .* with its zone"),
        (CLEAN.replace('"1d 12h"', "7"), "round_every: .* with its unit"),
        (CLEAN.replace('"1d 12h"', '"2 months"'), "round_every: "),
        (CLEAN.replace("rounds", "round"), "did you mean rounds"),
        (CLEAN.replace("red_fives", "red_five"), "options: .*did you mean red_fives"),
        (CLEAN.replace("red_fives = false", "playoff = 4"), r"write it above \[options\]"),
        (CLEAN + "playoff = 4", r"write it above \[limits\]"),
        (CLEAN.replace("0.5", "nan"), "limits: move_seconds must be a number"),
        (CLEAN.replace("4, 2, 1, 0", "0, 1, 2, 4"), "fall from first place to last"),
        ("format = 2\n" + CLEAN, "reads format 1"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(BadSeasonSettings, match=cause):
        read(data)


def test_every_problem_is_reported_at_once():
    with pytest.raises(BadSeasonSettings) as raised:
        parse_settings({"rounds": 0, "deals": True, "game": "chess"})
    assert set(raised.value.problems) == {"name", "game", "rounds", "deals"}


@pytest.mark.parametrize(
    ("keys", "culprit"),
    [
        ({"playoff": 1}, "playoff"),
        ({"entry": "open", "join_code": "x"}, "join_code"),
        ({"deadline": "2030-01-02T00:00Z", "starts_at": "2030-01-01T00:00Z"}, "starts_at"),
        ({"kind": "bracket"}, "rounds"),
        ({"rules": "classic"}, "rules"),
        ({"name": "a\x00b"}, "name"),
    ],
)
def test_keys_must_fit_together(keys, culprit):
    with pytest.raises(BadSeasonSettings) as raised:
        parse_settings(LEAST | keys)
    assert list(raised.value.problems) == [culprit]


def test_the_stored_form_reads_back_and_holds_no_secret():
    assert parse_settings(json.loads(json.dumps(read(CLEAN).to_json()))) == read(CLEAN)
    stored = json.dumps(
        parse_settings(LEAST | {"seed": 918273645, "join_code": "sesame"}).to_json()
    )
    assert "918273645" not in stored
    assert "sesame" not in stored
    bracket = parse_settings({"name": "Cup", "game": "riichi", "kind": "bracket"})
    assert parse_settings(bracket.to_json()) == bracket


ANY = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.dates(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=5,
)


@pytest.mark.parametrize("key", KEYS)
@given(value=ANY)
def test_any_value_is_either_refused_in_words_or_can_be_stored(key, value):
    with suppress(BadSeasonSettings):
        stored = json.dumps(parse_settings(LEAST | {key: value}).to_json(), allow_nan=False)
        assert parse_settings(json.loads(stored)).rounds >= 1
