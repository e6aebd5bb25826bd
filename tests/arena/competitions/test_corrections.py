"""Playing one table again, correcting a finished season, and saying truly what an action did."""

import pytest

from tests.arena.competitions.helpers import (
    actions,
    assert_table_is_a_recount,
    bot,
    by_seat,
    fresh,
    lineup,
    make_season,
    play_out,
    play_round,
    queued,
    stages,
    table,
    upsets,
)
from tests.factories import api_client, make_user, make_version
from tile_arena.arena.bots.models import Status
from tile_arena.arena.competitions import selectors
from tile_arena.arena.competitions.models import Season
from tile_arena.arena.competitions.services import organising
from tile_arena.arena.core.errors import Conflict, Forbidden, Missing, Refused
from tile_arena.arena.matches.models import MatchSet
from tile_arena.arena.operations.account_deletion import delete_account

pytestmark = pytest.mark.usefixtures("house")


def test_one_table_is_played_again_on_new_deals_and_the_others_stand():
    season = play_round(make_season(8, rounds=2))
    first, second = MatchSet.objects.filter(state="done").order_by("id")
    with pytest.raises(Missing, match="no table 3"):
        organising.replay_round(None, season, 1, table=3)
    said = organising.replay_round(None, season, 1, table=2)
    assert said == "New deals are queued for round 1, table 2. Matches made void: 4."
    assert selectors.progress(fresh(season))["matches"] == 8 + 8
    organising.replay_round(None, season, 1, table=2)
    assert set(lineup(queued().last())) == set(lineup(second))
    assert len({one.seeds for one in MatchSet.objects.all()}) == MatchSet.objects.count()
    assert {name for name, n in table(season, "bot", "matches") if n} == set(lineup(first))
    season = play_out(season, upsets)
    assert set(table(season, "matches")) == {8}
    assert_table_is_a_recount(season)


def test_replaying_a_tied_knock_out_table_draws_the_next_stage_again():
    season = play_round(play_round(make_season(8, kind="bracket"), by_seat), by_seat)
    said = organising.replay_round(None, season, 1, table=1)
    assert said.endswith("void: 12. The draw of round 2 (final) was taken back.")
    assert set(stages(play_round(season, upsets))[-1][1][0]) == {"b08", "b05", "b02", "b03"}


def test_a_finished_season_is_corrected_and_the_one_that_follows_is_warned():
    season = play_out(make_season(8, divisions=2, promote=1, repeat=1, repeat_after="1w"))
    with pytest.raises(Refused, match="Give the reason"):
        organising.correct(None, season)
    route = f"/api/v1/seasons/{season.pk}/correct/"
    assert api_client(make_user()).post(route, {"reason": "x"}).status_code == 403
    answer = api_client(make_user(staff=True)).post(route, {"reason": "b01 cheated"}).json()
    assert (answer["state"], answer["champion"]) == ("paused", None)
    assert "Spring 2 was opened from this table" in answer["outcome"]
    organising.disqualify(None, season, bot("b01"))
    said = organising.resume(None, season)
    assert said.startswith("Spring has finished. The champion is b02. Spring 2: ")
    assert "not entered: b01, b04." in said
    assert actions(season)[-5:] == ["finished", "corrected", "disqualified", "resumed", "finished"]
    assert actions(season.next) == ["created", "corrected"]
    assert Season.objects.count() == 2
    assert season.next.entrants.get(bot=bot("b04")).division == 2


def test_a_correction_that_needs_a_deleted_archive_pauses_and_says_so():
    season = play_out(make_season(8, playoff=8))
    gone = selectors.round_rows(season)[0]["tables"][1]["seats"][0]["bot"]
    bot(gone).versions.update(size=1, archive="")
    organising.correct(None, season, "A worker's clock was wrong.")
    with pytest.raises(Conflict, match="has been deleted"):
        organising.replay_round(None, season, 1, table=2)
    organising.replay_round(None, season, 1, table=1)
    organising.resume(None, season)
    assert play_round(season).state == "paused"
    assert season.acts.last().reason == f"The archive of {gone} v1 has been deleted."
    organising.withdraw(None, season, bot(gone))
    organising.resume(None, season)
    assert play_out(season).champion


def test_an_owner_cannot_change_the_result_of_a_season_that_is_being_corrected(storage):
    season = play_out(make_season(8))
    champion, table_before = season.champion.bot, table(season, "bot", "status")
    organising.correct(None, season, "A worker's clock was wrong.")
    with pytest.raises(Forbidden, match="only its organiser may withdraw"):
        organising.withdraw(champion.owner, season, champion)
    delete_account(champion.owner)
    organising.resume(None, season)
    assert fresh(season).champion.bot == champion
    assert table(season, "bot", "status") == table_before


def test_a_deleted_accounts_bot_leaves_a_corrected_season_in_which_it_must_play(storage):
    season = play_out(make_season(4))
    organising.correct(None, season, "A worker's clock was wrong.")
    organising.replay_round(None, season, 1)
    delete_account(bot("b01").owner)
    organising.resume(None, season)
    assert table(play_out(season), "bot", "status")[-1] == ("b01", "withdrawn")


def test_starting_says_what_happened():
    season = make_season(4, start=False)
    organising.pause(None, season)
    with pytest.raises(Conflict, match="Resume it first"):
        organising.start(None, season)
    assert actions(season) == ["created", "paused"]
    organising.resume(None, season)
    on_trial = make_version(bot=bot("b01"), status=Status.CHECKING)
    assert "once the uploads on trial" in organising.start(None, season)
    on_trial.bot.versions.update(status=Status.REJECTED)
    assert organising.start(None, season).startswith("Spring has started. b01 was left out.")


def test_a_replay_in_a_paused_season_says_that_it_waits():
    season = play_round(make_season(4, rounds=2))
    organising.pause(None, season)
    assert organising.replay_round(None, season, 1).endswith("nothing begins until it is resumed.")
