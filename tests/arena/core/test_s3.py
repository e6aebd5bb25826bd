"""The stores: a folder, and a real S3 server, at times behind a relay that misbehaves."""

import hashlib
import os
import select
import socket
import subprocess
import sys
import threading
import tracemalloc
from contextlib import closing, suppress
from unittest import mock

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.files import File
from django.core.files.base import ContentFile

from tests.factories import api_client, finish_set, make_set, make_user, source_file
from tests.servers.s3_proxy import S3Proxy, refuses_extras
from tests.servers.seaweed import storage_setting
from tests.servers.stores import clean_environment
from tests.workers.okey_bots import STEADY
from tile_arena.arena.bots.uploads import create_bot
from tile_arena.arena.core.errors import Missing
from tile_arena.arena.core.s3 import ATTEMPTS, S3Storage
from tile_arena.arena.core.storage import (
    StoreDown,
    open_local_copy,
    open_stored,
    read_stored,
    store,
    stored_name,
)
from tile_arena.arena.jobs.models import State
from tile_arena.arena.jobs.outputs import stored_outputs
from tile_arena.arena.matches.models import MatchSet
from tile_arena.arena.operations import housekeeping
from tile_arena.arena.operations.account_deletion import delete_account
from tile_arena.arena.operations.monitoring import readiness
from tile_arena.workers.runner.claims import Claimer

DATA = hashlib.shake_128(b"data").digest(3 << 20)
FULL = b"HTTP/1.1 507 Insufficient Storage\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
GIVEN = {
    "ARENA_STORAGE": "s3://arena",
    "ARENA_S3_ENDPOINT": "http://127.0.0.1:1",
    "ARENA_S3_ACCESS_KEY": "a",
    "ARENA_S3_SECRET_KEY": "hunter2",
}


class Relay:
    """Passes connections on to `port`, as `mode` says, and counts them and the answers' bytes."""

    def __init__(self, port):
        self.port, self.mode, self.cut_after = port, "pass", None
        self.connections = self.answered = 0
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                self.connections += 1
                threading.Thread(target=self._carry, args=(client,), daemon=True).start()

    def _carry(self, client):
        with suppress(OSError), client, socket.create_connection(("127.0.0.1", self.port)) as far:
            answered = 0
            while True:
                source = select.select([client, far], [], [])[0][0]
                if not (data := source.recv(1 << 16)) or self.mode == "away":
                    return
                if source is far:
                    answered += len(data)
                    self.answered += len(data)
                    client.sendall(data)
                    if self.cut_after and answered > self.cut_after:
                        return
                elif self.mode == "full" and data.startswith(b"PUT"):
                    client.sendall(FULL)
                    return
                elif self.mode != "silent":
                    far.sendall(data)

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()


@pytest.fixture(params=["folder", "s3"])
def either(request, storage):
    return request.getfixturevalue("s3") if request.param == "s3" else store()


@pytest.fixture
def relay(seaweed, storage, settings):
    relay = Relay(seaweed.ports["s3.port"])
    variables = seaweed.environment() | {"ARENA_S3_ENDPOINT": relay.url}
    settings.STORAGES = {**settings.STORAGES, "default": storage_setting(variables)}
    with mock.patch("botocore.retries.standard.ExponentialBackoff.delay_amount", return_value=0):
        yield relay
    relay.close()


@pytest.fixture
def proxy(seaweed, storage, settings, monkeypatch):
    monkeypatch.setattr(readiness, "FRESH_SECONDS", 0)
    with closing(S3Proxy(seaweed.ports["s3.port"])) as proxy:
        variables = seaweed.environment() | {"ARENA_S3_ENDPOINT": proxy.url}
        settings.STORAGES = {**settings.STORAGES, "default": storage_setting(variables)}
        yield proxy


def direct(seaweed, **options):
    return S3Storage(**storage_setting(seaweed.environment())["OPTIONS"] | options)


def test_a_stored_file_is_never_overwritten(either):
    first = either.save("sets/0/1-1.logs.gz", ContentFile(b"first"))
    second = either.save(first, ContentFile(b"second"))
    assert [read_stored(name) for name in (first, second)] == [b"first", b"second"]


def test_two_writers_with_one_token_keep_both_files(db, s3):
    """A database that has lost its last commits gives a token out twice."""
    done, names = finish_set(make_set()), []
    # As if each looked before the other wrote, and the store took both writes.
    with mock.patch.object(s3, "exists", side_effect=[False, False]):
        for data in (b"first", b"second"):
            with stored_outputs(MatchSet.objects.get(), "sets", {"logs": data}) as stored:
                MatchSet.objects.update(**stored)
                names.append(stored["logs"])
    assert [read_stored(name) for name in names] == [b"first", b"second"]
    assert len(read_stored(done.logs)) == sum(match.log_size for match in done.matches.all())


def test_a_store_with_only_the_basic_calls_serves_a_whole_arena(db, proxy, monkeypatch):
    proxy.refuses = refuses_extras
    assert readiness.service_status()["store"]
    archive = create_bot(make_user(), "okey101", "bot", source_file(STEADY)).versions.get().archive
    done = finish_set(make_set(), stderr="notes")
    assert api_client().get(f"/api/v1/matches/{done.matches.last().pk}/log/").status_code == 200
    with open_stored(store().save("big", ContentFile(DATA))) as file:
        for offset in (3_000_000, 17):
            file.seek(offset)
            assert file.read(1000) == DATA[offset : offset + 1000]
    delete_account(done.entries.first().version.bot.owner)
    monkeypatch.setattr(housekeeping, "GRACE", -housekeeping.GRACE)
    housekeeping.clean_up()
    assert list(map(store().exists, (archive, done.logs, done.reports))) == [True, True, False]


def test_a_download_is_never_pieced_together_from_two_files(s3):
    with open_stored(name := s3.save("big", ContentFile(DATA))) as file:
        s3.delete(name)
        s3.save(name, ContentFile(DATA[::-1]))
        file.seek(3_000_000)
        with pytest.raises(FileNotFoundError, match="replaced"):
            file.read(1)


@pytest.mark.parametrize(
    ("how", "which"),
    [
        ("refuses", lambda request: request.command == "PUT"),
        ("refuses", lambda request: "Range" in request.headers),
        ("refuses", lambda request: "list-type" in request.path),
        ("refuses", lambda request: request.command == "DELETE"),
        ("swallows", lambda request: request.command == "PUT"),
    ],
    ids=["write", "range", "list", "delete", "lost write"],
)
def test_readiness_tries_each_thing_that_the_arena_does_with_a_bucket(db, proxy, how, which):
    assert readiness.service_status()["store"]
    setattr(proxy, how, which)
    assert [readiness.service_status()["store"] for _ in range(3)] == [False] * 3
    setattr(proxy, how, lambda request: False)
    assert readiness.service_status()["store"]
    assert store().listdir("") == ([], [])
    proxy.requests.clear()
    readiness.service_status()
    assert len(proxy.requests) <= 6


def test_readiness_does_not_hide_a_lost_store_and_housekeeping_deletes_its_probes(
    db, either, monkeypatch
):
    monkeypatch.setattr(readiness, "FRESH_SECONDS", 0)
    others = either.save("probe-notes.txt", ContentFile(b"not the arena's"))
    with mock.patch.object(either, "delete"):  # as if the process were killed
        assert readiness.service_status()["store"]
    housekeeping.clean_up()
    assert len(either.listdir("")[1]) == 2
    monkeypatch.setattr(housekeeping, "GRACE", -housekeeping.GRACE)
    housekeeping.clean_up()
    assert either.listdir("") == ([], [others])
    MatchSet.objects.filter(pk=make_set().pk).update(logs="sets/0/1-1.logs.gz")
    assert [readiness.service_status()["store"] for _ in range(2)] == [False, False]


def test_both_stores_read_list_and_delete_alike(either, tmp_path):
    name = either.save("sets/0/1-a", ContentFile(DATA))
    either.save("sets/1/1000-empty", ContentFile(b""))
    assert read_stored("sets/1/1000-empty") == b""
    for offset, size in [(0, 1), (5, 0), (7, 1 << 20), (len(DATA) - 3, 10)]:
        assert read_stored(name, offset, size) == DATA[offset : offset + size]
    assert read_stored(name, 9) == DATA[9:]
    with open_stored(name) as file:
        assert file.size == either.size(name) == len(DATA)
        for offset in (0, 400_000, 3_000_000, 17):
            file.seek(offset)
            assert file.read(1000) == DATA[offset : offset + 1000]
    with open_local_copy(name, tmp_path) as copy:
        assert os.pread(copy.fileno(), len(DATA) + 1, 0) == DATA
    assert sorted(either.listdir("sets")[0]) == ["0", "1"]
    assert either.listdir("sets/0") == ([], ["1-a"])
    either.delete(name)
    either.delete(name)
    for read in (read_stored, open_stored):
        with pytest.raises(Missing):
            read(name)
    either.check()


def test_a_listing_goes_past_its_first_page(seaweed):
    paged, names = direct(seaweed, page_size=2), [str(n) for n in range(5)]
    for name in names:
        paged.save(f"top/file{name}", ContentFile(b"x"))
        paged.save(f"top/{name}/inner", ContentFile(b"x"))
    assert paged.listdir("top") == (names, [f"file{name}" for name in names])


def test_a_part_is_fetched_without_the_rest(relay):
    name = store().save("big", ContentFile(DATA))
    before = relay.answered
    assert read_stored(name, 1 << 20, 5000) == DATA[1 << 20 :][:5000]
    assert relay.answered - before < 8000


def test_a_download_goes_on_from_where_its_connection_broke(relay):
    name = store().save("big", ContentFile(DATA))
    relay.cut_after = 700_000
    with open_stored(name) as file:
        assert b"".join(file.chunks()) == DATA
    assert relay.connections >= 4


@pytest.mark.parametrize("mebibytes", [48, pytest.param(1024, marks=pytest.mark.long)])
def test_a_large_archive_never_sits_in_memory(s3, tmp_path, mebibytes):
    with open(tmp_path / "large", "w+b") as large:
        large.truncate(mebibytes << 20)
        s3.check()
        tracemalloc.start()
        try:
            with open_local_copy(s3.save("large", File(large)), tmp_path) as copy:
                assert copy.seek(0, os.SEEK_END) == mebibytes << 20
            assert tracemalloc.get_traced_memory()[1] < 12 << 20
        finally:
            tracemalloc.stop()


@pytest.mark.parametrize("mode", ["silent", "away"])
def test_a_server_that_does_not_answer_is_given_up(seaweed, relay, mode):
    relay.mode = mode
    with pytest.raises(StoreDown, match=f"cannot use the store s3://arena/.* at {relay.url}"):
        direct(seaweed, endpoint=relay.url, timeout=0.2).exists("any")
    assert relay.connections <= ATTEMPTS


def test_wrong_keys_are_not_taken_for_a_missing_file(seaweed):
    stranger = direct(seaweed, secret_key="hunter2")
    for use in (stranger.check, lambda: stranger.open("any"), lambda: stranger.exists("any")):
        with pytest.raises(StoreDown, match=r"SignatureDoesNotMatch|403") as refusal:
            use()
        assert "hunter2" not in str(refusal.value)


def test_an_absent_bucket_is_not_taken_for_a_missing_file(seaweed):
    absent = direct(seaweed, bucket="not-made-yet")
    with pytest.raises(StoreDown, match="NoSuchBucket"):
        absent.open("any")
    assert absent.listdir("") == ([], [])
    assert absent.read_part(absent.save("any", ContentFile(b"x")), 0, -1) == b"x"


def test_amazons_own_variables_and_files_are_ignored(seaweed, relay, monkeypatch, tmp_path):
    (tmp_path / "config").write_text("not [a valid file")
    for name in ("ENDPOINT_URL", "ENDPOINT_URL_S3", "EC2_METADATA_SERVICE_ENDPOINT"):
        monkeypatch.setenv(f"AWS_{name}", relay.url)
    theirs = {"PROFILE": "none", "DEFAULTS_MODE": "auto", "CONFIG_FILE": str(tmp_path / "config")}
    theirs |= {"ACCESS_KEY_ID": "x", "SECRET_ACCESS_KEY": "y", "USE_FIPS_ENDPOINT": "true"}
    for name, value in theirs.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    monkeypatch.setenv("http_proxy", relay.url)
    monkeypatch.setenv("no_proxy", "")
    sealed = direct(seaweed)
    assert sealed.exists(sealed.save("file", ContentFile(b"x")))
    assert relay.connections == 0


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[(f"ARENA_S3_{name}", "") for name in ("ENDPOINT", "ACCESS_KEY", "SECRET_KEY")],
        *[("ARENA_STORAGE", place) for place in ("gs://arena", "s3://", "s3://arena/../x")],
        ("ARENA_STORAGE", "s3://a:hunter2@arena"),
        ("ARENA_S3_ENDPOINT", "127.0.0.1:1"),
        ("ARENA_S3_ENDPOINT", "http://a:hunter2@127.0.0.1:1"),
        ("ARENA_S3_REGION", "eu west"),
    ],
)
def test_a_missing_or_bad_setting_is_named_and_never_guessed(name, value):
    with pytest.raises(ImproperlyConfigured, match=name) as refusal:
        storage_setting(GIVEN | {name: value})
    assert "hunter2" not in str(refusal.value)


def test_an_arena_in_a_folder_never_imports_the_client(tmp_path):
    code = """
import os, sys, django
os.environ["DJANGO_SETTINGS_MODULE"] = "tile_arena.arena.settings"
django.setup()
import tile_arena.arena.asgi, tile_arena.arena.urls, tile_arena.workers.runner.processes
from tile_arena.arena.core.storage import store
store().check()
assert "botocore" not in sys.modules
"""
    env = {**clean_environment(), "ARENA_HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-c", code], env=env, check=True)


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
@pytest.mark.parametrize("mode", ["away", "full"])
def test_a_store_in_trouble_has_the_job_handed_back(database, relay, settings, mode):
    version = create_bot(make_user(), "okey101", "bot", source_file(STEADY)).versions.get()
    with Claimer("worker") as claimer, mock.patch.object(claimer, "_rest"):
        relay.mode = mode
        assert claimer.work_once()
        version.refresh_from_db()
        assert (version.status, version.problems) == ("checking", [])
        assert (version.trial.state, version.trial.failures) == (State.QUEUED, 0)
        relay.mode = "pass"
        assert claimer.work_once()
    version.refresh_from_db()
    assert version.status == "active"


def test_the_api_serves_from_the_bucket_and_says_when_it_is_away(db, relay):
    api = api_client(owner := make_user())
    version = create_bot(owner, "okey101", "bot", source_file(STEADY)).versions.get()
    archive = api.get(f"/api/v1/versions/{version.pk}/archive/")
    assert (archive.getvalue(), int(archive["Content-Length"])) == (STEADY.encode(), len(STEADY))
    match = finish_set(make_set()).matches.last()
    log = api.get(f"/api/v1/matches/{match.pk}/log/").content
    assert len(log) == match.log_size
    assert log in api.get("/api/v1/logs/").getvalue()
    relay.mode = "away"
    assert api.get(f"/api/v1/matches/{match.pk}/log/").status_code == 503


def test_housekeeping_deletes_orphans_from_a_bucket(db, s3, monkeypatch):
    done = finish_set(make_set())
    orphan = s3.save(stored_name("sets", done.pk, "9.logs.gz"), ContentFile(b"x"))
    housekeeping.clean_up()
    assert s3.exists(orphan)
    monkeypatch.setattr(housekeeping, "GRACE", -housekeeping.GRACE)
    housekeeping.clean_up()
    assert (s3.exists(orphan), s3.exists(done.logs)) == (False, True)
