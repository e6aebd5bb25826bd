"""A finished table's match reaches its people's records, and outlives the table."""

from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from tests.factories import make_user
from tests.frontend.web.live_tables import finished_table, open_table, seat_friends
from tile_arena.arena.accounts.services import hash_secret
from tile_arena.arena.history.models import Holder, LuckJob, PlayedMatch
from tile_arena.arena.history.selectors import log_of, seats_of
from tile_arena.arena.tables import leaving, services
from tile_arena.arena.tables.models import LiveTable, Move, Pause, Person
from tile_arena.engine.games import get_game
from tile_arena.engine.records import pack, unpack

pytestmark = pytest.mark.usefixtures("db")


def holder_at(seated):
    return Holder(None, hash_secret(seated.cookie))


def as_the_last_release_left_them():
    PlayedMatch.objects.all().delete()
    LiveTable.objects.update(kept=False)


@pytest.mark.parametrize("game", ["riichi", "okey101"])
def test_the_last_move_keeps_the_log_and_leaves_luck_to_a_worker(game, monkeypatch):
    seated = finished_table(game, seat=None)
    live = seated.live_match()
    services.close(LiveTable.objects.all())
    monkeypatch.setattr(type(get_game(game)), "version", get_game(game).version + 1)
    services.clean_up()

    [own] = seats_of(holder_at(seated))
    assert live.players[own.seat].is_visitor
    assert (own.place, own.luck) == (live.match.places[own.seat], None)
    assert log_of(own.match) == unpack(pack(live.match.log()))
    assert LuckJob.objects.count() == 1


def test_tables_that_finished_before_there_were_records_are_kept_once(caplog):
    recent, old, left, broken = (finished_table("okey101") for _ in range(4))
    open_table("okey101")
    as_the_last_release_left_them()
    long_ago = timezone.now() - timedelta(days=8)
    LiveTable.objects.filter(key=old.key).update(moved_at=long_ago)
    Move.objects.filter(table__key=broken.key).update(answer={})
    services.close(LiveTable.objects.filter(key=left.key))
    ada = make_user()
    services.adopt_guest(Holder(ada.pk, holder_at(recent).visitor))
    services.clean_up()

    assert set(PlayedMatch.objects.values_list("key", flat=True)) == {recent.key, old.key, left.key}
    assert seats_of(holder_at(old)).get().match.finished_at == long_ago
    assert seats_of(Holder(ada.pk, "")).get().match.key == recent.key
    assert "cannot be kept" in caplog.text
    PlayedMatch.objects.all().delete()
    services.clean_up()
    assert not PlayedMatch.objects.exists()


@pytest.mark.long
@pytest.mark.django_db(transaction=True)
def test_a_match_kept_before_stand_ins_were_noted_still_counts_whole():
    seated = finished_table("okey101")
    call_command("migrate", "history", "0001", verbosity=0)
    call_command("migrate", verbosity=0)
    own = seats_of(holder_at(seated)).get()
    assert (own.stand_ins, own.counts) == ([], True)


def test_friends_each_get_their_own_seat_of_one_match_even_after_leaving():
    ayse, bora = seat_friends("okey101", places=(3, 1), clock=(0, 0), hands=1)
    leaving.leave(Person.objects.get(name="Bora"))
    live = ayse.live_match()

    def play_out(draft):
        draft.table.pause = Pause.NONE
        while not draft.match.over:
            seat = draft.match.to_move[0]
            draft.answer(seat, draft.house_move(seat, "easy"))

    services.change(live, play_out)

    own, left = (seats_of(holder_at(each)).get() for each in (ayse, bora))
    assert (own.seat, left.seat, own.match) == (3, 1, left.match)
    assert '["normal","Bora","normal","Ayşe"]' in log_of(own.match)
