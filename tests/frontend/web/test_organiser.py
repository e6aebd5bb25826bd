"""An organiser's pages: true messages in words, copying, correcting, and notifications."""

import re

import pytest
from django.test import Client
from django.utils.html import strip_tags

from tests.arena.competitions import helpers
from tests.factories import make_user
from tests.frontend.web.test_pages import ESCAPED, MARKUP, text
from tests.frontend.web.test_seasons import client_of, do, submit
from tile_arena.arena.bots.house import enrol_house_bots
from tile_arena.arena.competitions import access
from tile_arena.arena.competitions.models import Season
from tile_arena.arena.notices import services
from tile_arena.arena.notices.models import Notice, Preferences
from tile_arena.arena.operations.account_deletion import delete_account

pytestmark = pytest.mark.usefixtures("storage")


@pytest.fixture
def organiser(db):
    enrol_house_bots()
    return access.set_organiser(make_user("organiser").username)


@pytest.fixture
def desk(organiser):
    return client_of(organiser)


def saved(desk, season, **changes):
    return text(desk.get(submit(desk, f"/seasons/{season.pk}/change/", **changes)["Location"]))


def test_emptying_the_join_code_draws_a_new_one_and_says_so(desk, organiser):
    season = helpers.make_season([], organiser, start=False, join_code="sesame")
    assert "Nothing was changed." in saved(desk, season)
    shown, code = saved(desk, season, join_code=""), helpers.fresh(season).join_code
    assert len(code) == 10
    assert f"The join code is now {code}." in shown
    assert "Changed: Entry, Join code." in saved(desk, season, join_code="", entry="open")
    assert helpers.fresh(season).join_code == ""


@pytest.mark.parametrize("game", ["riichi", "okey101"])
def test_no_page_shows_a_settings_key_or_an_api_path(desk, organiser, game):
    keys = {"rules": "ema"} if game == "riichi" else {"options": {"hands": 5}}
    field = helpers.make_bots(5, game=game)
    season = helpers.make_season(field, organiser, start=False, game=game, remote_bots=True, **keys)
    address = f"/seasons/{season.pk}/"
    saved(desk, season, bots_per_owner="3", round_every="1d", limits__move_seconds="2")
    pages = [desk.get(address + tail) for tail in ("", "manage/", "change/", "audit/")]
    wrong = [{"limits__move_seconds": "0"}, {"limits__move_seconds": "600"}, {"join_code": "a"}]
    wrong += [{"options__chombo_points": "x"}] if game == "riichi" else []
    pages += [submit(desk, f"{address}change/", **one) for one in wrong]
    for page in pages:
        assert not re.findall(r"\w+_\w+|`|/ws/|/api/| = ", strip_tags(page.text))


def test_a_copy_has_the_settings_and_the_webhook_but_not_the_dates(desk, organiser, receiver):
    channel = receiver()
    keys = {"rounds": 7, "tie_breaks": ["mean_place"], "options": {"red_fives": False}}
    keys |= {"description": f"Tea at six.\n{MARKUP}", "time_zone": "Europe/Istanbul"}
    keys |= {"deadline": helpers.from_now(days=1), "webhook": channel.url, "join_code": "sesame"}
    old = helpers.make_season([], organiser, start=False, name="Spring 2026", **keys)
    address = f"/seasons/new/?copy={old.pk}"
    assert f"?copy={old.pk}" in text(desk.get("/seasons/new/"))
    assert "s3cret" not in text(desk.get(address))
    submit(desk, address)
    new = Season.objects.get(name="Spring 2026 (2)")
    assert (new.rules, new.webhook, new.closes_at) == (old.rules, channel.url, None)
    assert new.join_code != "sesame"
    differing = {key for key in old.settings if old.settings[key] != new.settings[key]}
    assert differing == {"name", "deadline", "rules", "options"}
    assert f"Tea at six.\n{ESCAPED}" in text(Client().get(f"/seasons/{new.pk}/"))
    assert "Changed: Webhook." in saved(desk, new, webhook__remove="yes")
    assert helpers.fresh(new).webhook == ""
    assert client_of(access.set_organiser(make_user().username)).get(address).status_code == 403


def test_a_refused_action_says_why(desk, organiser):
    season = helpers.make_season(4, organiser, start=False)
    do(desk, season, "pause")
    assert "is paused. Resume it first." in text(do(desk, season, "start"))
    assert "valid date" in text(do(desk, season, "reopen", deadline="soon"))
    assert "Entry closes: must be" in text(do(desk, season, "reopen", deadline="1990-01-01T00:00"))


def test_a_paused_season_promises_no_next_round(desk, organiser):
    season = helpers.play_round(helpers.make_season(4, organiser, rounds=2, round_every="1d"))
    assert "The next round begins" in text(desk.get(f"/seasons/{season.pk}/"))
    assert "The next round begins" not in text(do(desk, season, "pause"))


def test_a_webhook_does_not_pass_to_staff_who_copy_or_outlive_its_organiser(organiser, receiver):
    url = receiver().url
    old = helpers.make_season(4, organiser, webhook=url, rounds=2, repeat=1)
    submit(client_of(make_user(staff=True)), f"/seasons/new/?copy={old.pk}", name="Copy")
    assert Season.objects.get(name="Copy").webhook == ""
    helpers.play_round(old)
    assert Notice.objects.filter(webhook=url).exists()
    delete_account(organiser)
    assert helpers.play_out(old).find_next()
    assert set(Season.objects.values_list("webhook", flat=True)) == {""}
    assert not Notice.objects.filter(webhook=url).exists()


def test_a_user_turns_mail_off_and_sets_a_webhook(desk, organiser, mail_server, receiver):
    own, stranger, address = receiver(), receiver(allowed=False), "/account/notifications/"
    organiser.email = "organiser@club.test"
    organiser.save()
    services.notify([organiser.pk], "News", "/")
    assert Notice.objects.count() == 1
    refused = desk.post(address, {"language": "tr", "webhook": stranger.url})
    assert "must start with" in text(refused, 400)
    desk.post(address, {"language": "tr", "webhook": own.url})
    assert not Notice.objects.exists()
    assert "s3cret" not in text(desk.get(address))
    desk.post(address, {"language": "en"})
    desk.post(f"{address}test/")
    assert Notice.objects.get().webhook == own.url
    desk.post(address, {"language": "en", "no_webhook": "on"})
    assert Preferences.objects.values_list("mail", "webhook").get() == (False, "")


@pytest.mark.long
def test_in_a_browser_an_organiser_extends_previews_and_corrects(visit, live_server, organiser):
    keys = {"rounds": 2, "round_every": "1d", "time_zone": "Europe/Berlin", "start": False}
    season = helpers.make_season(8, organiser, deadline=helpers.from_now(hours=1), **keys)
    done = helpers.play_out(helpers.make_season([helpers.bot("b01")], organiser, name="Old"))
    session, asked = client_of(organiser).cookies["sessionid"].value, []
    with visit(live_server.url, timezone_id="Europe/Istanbul") as page:

        def press(card, button, **typed):
            form = page.locator("details", has=page.locator("summary", has_text=card))
            form.evaluate("(card) => { card.open = true }")
            for name, value in typed.items():
                form.locator(f"[name={name}]").fill(value)
            with page.expect_navigation():
                form.get_by_role("button", name=button).click()
            return page.inner_text("main [role=status]")

        page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.accept()))
        page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
        page.goto(f"/seasons/{season.pk}/manage/")
        page.wait_for_selector("#preview :text('Europe/Istanbul')")
        said = press("Extend entry", "Extend entry", deadline="2040-03-24T20:00")
        assert said == "Entry is open until 2040-03-24 18:00 Europe/Berlin."
        preview = page.inner_text("#preview")
        assert "2040-03-25 19:00 Europe/Istanbul\n2040-03-25 18:00 Europe/Berlin" in preview
        assert "Matches: 16." in preview

        page.goto(f"/seasons/{done.pk}/manage/")
        assert "open for correction" in press("Correct the results", "Open it", reason="A clock")
        said = press("Play one table again", "Play the table", table="1")
        assert "table 1 in round 1" in asked[-1]
        assert said.endswith("Old is paused, so nothing begins until it is resumed.")
        assert press("Resume", "Resume") == "Old goes on."
