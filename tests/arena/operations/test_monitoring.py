"""Probes, metrics and the server's own log."""

import json
import logging
import sys
from datetime import timedelta
from unittest import mock

import pytest
from django.db import OperationalError
from django.test import Client
from django.utils import timezone
from django.utils.module_loading import import_string
from prometheus_client.parser import text_string_to_metric_families

from tests.factories import finish_set, make_set, make_worker
from tests.servers.namespaces import SmallDisk
from tests.servers.stores import Redis
from tile_arena.arena.core.logging import JsonFormatter, TextFormatter, log_context
from tile_arena.arena.jobs import lifecycle
from tile_arena.arena.jobs.models import Worker
from tile_arena.arena.matches.models import Match, MatchSet, SchedulerHeartbeat
from tile_arena.arena.operations import scheduler
from tile_arena.arena.operations.monitoring import readiness
from tile_arena.arena.ratings.ladders import current_ladder
from tile_arena.arena.ratings.models import Ladder

BEARER = {"Authorization": "Bearer sesame"}
FORGED = "a\n2030-01-01 ERROR forged\x1b[2J\u2028\ud800 %s"


@pytest.fixture(autouse=True)
def _fresh_answers(monkeypatch):
    monkeypatch.setattr(readiness.service_status, "_at", float("-inf"))


def samples(text):
    families = text_string_to_metric_families(text)
    return {
        (s.name, *dict(sorted(s.labels.items())).values()): s.value
        for f in families
        for s in f.samples
    }


def test_readiness_names_what_is_away_and_is_not_asked_afresh_each_time(db, storage, settings):
    def ready():
        answer = Client().get("/readyz", headers={"Host": "any.name"})
        assert answer.status_code == (200 if answer.json()["ok"] else 503)
        return [name for name, up in answer.json().items() if not up]

    SchedulerHeartbeat.renew()
    with Redis() as redis, mock.patch.object(readiness, "FRESH_SECONDS", 1e6):
        settings.REDIS_URL = redis.url
        assert ready() == []
        storage.rmdir()
        storage.write_text("a file where the store's folder should be")
        assert ready() == []
    with mock.patch.object(readiness, "FRESH_SECONDS", 0):
        assert ready() == ["ok", "store", "redis"]
        assert Client().get("/healthz").status_code == 200
        with mock.patch.object(Worker.objects, "exists", side_effect=OperationalError("away")):
            assert ready() == ["ok", "database", "store", "scheduler", "redis"]
            assert Client().get("/healthz").status_code == 503


def test_a_store_without_the_arenas_logs_is_not_ready(db, storage, monkeypatch, caplog):
    monkeypatch.setattr(readiness, "FRESH_SECONDS", 0)
    finish_set(make_set())
    assert readiness.service_status()["store"]
    storage.rename(storage.with_name("mounted"))
    assert not readiness.service_status()["store"]
    assert "has none of this arena's logs" in caplog.text
    (storage / "sets").mkdir(parents=True)
    assert readiness.service_status()["store"]


def test_readiness_and_metrics_say_whether_a_scheduler_ticks(database, settings, monkeypatch):
    def ticking():
        up = samples(Client().get("/metrics", headers=BEARER).text)["arena_up", "scheduler"]
        answer = Client().get("/readyz")
        assert (answer.json()["scheduler"], answer.status_code) == (up, 200 if up else 503)
        return up

    settings.ARENA_METRICS_TOKEN = "sesame"
    monkeypatch.setattr(readiness, "FRESH_SECONDS", 0)
    assert not ticking()
    scheduler.tick(ladder=False)
    assert ticking()
    SchedulerHeartbeat.objects.update(alive_until=timezone.now() - timedelta(seconds=1))
    assert not ticking()


def test_a_folder_that_takes_no_file_is_not_ready(db, storage, tmp_path, settings, monkeypatch):
    monkeypatch.setattr(readiness, "FRESH_SECONDS", 0)
    with SmallDisk(tmp_path, 1) as disk:
        folder = {**settings.STORAGES["default"], "OPTIONS": {"location": disk.path / "store"}}
        settings.STORAGES = {**settings.STORAGES, "default": folder}
        with disk.full():
            assert not readiness.service_status()["store"]
        assert readiness.service_status()["store"]
        assert list((disk.path / "store").iterdir()) == []


def test_metrics_are_off_by_default_and_then_need_their_token(db, storage, settings):
    assert Client().get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.ARENA_METRICS_TOKEN = "sesame"
    for given in ("", "Bearer ", "Bearer sesam", "Bearer sésame", "Token sesame"):
        assert Client().get("/metrics", headers={"Authorization": given}).status_code == 401
    assert Client().get("/metrics", headers=BEARER).status_code == 200


def test_metrics_tell_the_state_of_play(database, settings):
    settings.ARENA_METRICS_TOKEN = "sesame"
    hour_ago = timezone.now() - timedelta(hours=1)
    finish_set(make_set(), fault_count=3)
    Match.objects.update(finished_at=hour_ago)
    finish_set(make_set(), fault_count=1)
    queued, silent, parked = (MatchSet.objects.filter(pk=make_set().pk) for _ in range(3))
    queued.update(created_at=hour_ago)
    silent.update(state="running", lease_until=hour_ago)
    parked.update(state="parked", failures=5)
    Ladder.objects.filter(pk=current_ladder("riichi").pk).update(stale=True, fitted_at=hour_ago)
    make_worker()
    make_worker(sandbox_problem="none", trials_only=True)
    found = samples(Client().get("/metrics", headers=BEARER).text)
    expected = {
        **{("arena_jobs", "set", state): 1 for state in ("queued", "running", "parked")},
        ("arena_jobs", "trial", "queued"): 0,
        ("arena_job_failures", "set"): 5,
        ("arena_lapsed_leases", "set"): 1,
        ("arena_oldest_queued_seconds", "set"): pytest.approx(3900, abs=301),
        ("arena_stale_standings_seconds", "riichi"): pytest.approx(3900, abs=301),
        ("arena_workers", "sets"): 1,
        ("arena_workers", "trials"): 1,
        ("arena_workers_without_sandbox",): 1,
        ("arena_recent_matches", "riichi"): 4,
        ("arena_recent_matches", "okey101"): 0,
        ("arena_recent_faults", "riichi"): 16,
        ("arena_up", "store"): 1,
    }
    assert {key: found.get(key) for key in expected} == expected


def test_user_text_is_never_a_label_and_a_secret_path_is_never_logged(
    db, storage, settings, caplog
):
    settings.ARENA_METRICS_TOKEN = "sesame"
    client = Client()
    with caplog.at_level(logging.INFO, "arena.requests"):
        client.generic("hunter2", "/hunter2/?hunter2")
        client.get("/tables/hunter2/")
        assert client.get("/api/v1/matches/7/")["X-Request-Id"]
    routes = [
        record.fields["route"] for record in caplog.records if record.name == "arena.requests"
    ]
    assert routes == ["none", "/tables/<key>/", "/api/v1/matches/7/"]
    scraped = client.get("/metrics", headers=BEARER).text
    assert "hunter2" not in scraped.lower()
    assert samples(scraped)["arena_http_requests_total", "other", "404", "none"] >= 1


def test_a_failed_or_refused_request_leaves_no_secret_path_in_the_log(db, settings, caplog):
    client = Client(enforce_csrf_checks=True, raise_request_exception=False)
    names, known = settings.LOGGING["handlers"]["stderr"]["filters"], settings.LOGGING["filters"]
    filters = [import_string(known[name]["()"])() for name in names]
    with mock.patch.object(caplog.handler, "filters", filters):
        assert client.post("/reset/MQ/hunter2ş/").status_code == 403
        with mock.patch(
            "tile_arena.frontend.web.views.authentication.PasswordResetConfirmView.get_user",
            side_effect=KeyError,
        ):
            assert client.get("/reset/MQ/hunter2ş/").status_code == 500
        with mock.patch.object(Worker.objects, "exists", side_effect=OperationalError):
            client.get("/healthz")
    assert "Service Unavailable: /healthz" in caplog.text
    assert caplog.text.count(": /reset/<uidb64>/<token>/") == 2
    assert "hunter2" not in caplog.text


def formatted(formatter):
    try:
        raise ValueError(FORGED)
    except ValueError:
        record = logging.LogRecord("arena", logging.ERROR, "", 1, "%s", (FORGED,), sys.exc_info())
    with log_context(job=7), log_context(worker=FORGED):
        return formatter.format(record)


def test_user_text_cannot_forge_a_line_of_the_log():
    first, *trace = formatted(TextFormatter()).splitlines()
    assert " ERROR arena a\\n2030-01-01 ERROR forged\\x1b[2J" in first
    assert ' job=7 worker="a\\n2030' in first
    assert trace[0] == "    Traceback (most recent call last):"
    assert all(line.startswith("    ") and line.isprintable() for line in trace)
    assert first.isprintable()

    line = formatted(JsonFormatter())
    assert line.isprintable()
    assert [json.loads(line)[key] for key in ("message", "job", "worker")] == [FORGED, 7, FORGED]


def test_a_job_that_is_taken_back_is_logged_with_its_id(db, caplog):
    silent = make_set()
    MatchSet.objects.update(state="running", lease_until=timezone.now() - timedelta(hours=1))
    caplog.handler.setFormatter(JsonFormatter())
    lifecycle.release_expired(MatchSet, timezone.now())
    assert json.loads(caplog.text).items() >= {"job": silent.pk, "kind": "set"}.items()
