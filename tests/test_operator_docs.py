"""The operator's pages and compose.yaml say what the code does."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from django.conf import settings

from tests.servers.arenas import COMPOSE
from tile_arena.arena.accounts import services as accounts
from tile_arena.arena.api import request_bodies
from tile_arena.arena.api.pagination import MAX_PAGE_SIZE
from tile_arena.arena.competitions import season_file, season_settings
from tile_arena.arena.core import threads
from tile_arena.arena.core.contract import Limits
from tile_arena.arena.history import reviews
from tile_arena.arena.history import services as history
from tile_arena.arena.matches.services import MAX_DEALS
from tile_arena.arena.operations.monitoring import metrics
from tile_arena.arena.ratings import comparisons
from tile_arena.arena.tables import pacing
from tile_arena.arena.tables.models import NAME_LENGTH
from tile_arena.bots.packaging import archive, layout, manifest, requirements
from tile_arena.engine.records import SIZE_LIMIT
from tile_arena.frontend.cli import web_server
from tile_arena.frontend.web.live import actions, rooms
from tile_arena.frontend.web.replays import HANDS_A_PAGE
from tile_arena.frontend.web.views.authentication import _REQUESTS_AN_HOUR
from tile_arena.workers.packages import fetcher
from tile_arena.workers.referee import bot_process, prepare, replies, seats
from tile_arena.workers.sandbox import process

ROOT = Path(__file__).parent.parent
THREATS, RUNNING, SETTINGS, MONITORING = (
    (ROOT / f"docs/operators/{name}.md").read_text()
    for name in ("threats", "running", "settings", "monitoring")
)
KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
WRITTEN_IN_PLACE = {"Open files in a process", "A path in an upload"}
"""The code has no name for these numbers."""


def numbers(cell):
    return [float(number.replace(",", "")) for number in re.findall(r"\d[\d,]*(?:\.\d+)?", cell)]


def limits_in_the_code():
    usual, bot = Limits(), bot_process
    return {
        "CPU time to start, for a decision, for a match": [
            *(usual.start_seconds, usual.move_seconds, usual.match_seconds)
        ],
        "Idle time while the table waits": [
            bot._SPARE_SLEEP,
            bot._LEAST_SLEEP,
            usual.match_seconds,
        ],
        "Wall time for a reply": [*bot.BACKSTOP],
        "CPU time off turn in a match": [bot.OFF_TURN_SECONDS],
        "Restarts in a match": [usual.restarts],
        "Memory, written files included": [usual.memory_mb / KIB],
        "Processes and threads": [process.PROCESS_LIMIT],
        "Scratch space (`/tmp`, which is `$HOME` and `/dev/shm`)": [process.SCRATCH_MB],
        "A reply": [replies.REPLY_LIMIT / KIB, replies.DEPTH_LIMIT],
        "Standard output for one request": [bot.OUTPUT_LIMIT / KIB],
        "Standard error of a process in a match": [
            *(bot.STDERR_LIMIT / MIB, bot.STDERR_KEPT / KIB / 4, bot.STDERR_KEPT / KIB * 3 / 4)
        ],
        "Faults recorded in full for a seat in a match": [seats.FAULTS_KEPT],
        "An upload": [archive.UPLOAD_LIMIT / GIB],
        "An upload, unpacked": [
            archive.UNPACKED_LIMIT / GIB,
            archive._SMALL / MIB,
            archive._MAX_EXPANSION,
        ],
        "Files, folders and links in an upload": [layout.ENTRY_LIMIT],
        "CPU time to list an upload's files": [archive._READING_SECONDS],
        "`bot.toml`": [manifest.MANIFEST_LIMIT / KIB],
        "`requirements.txt`": [requirements.REQUIREMENTS_LIMIT / MIB],
        "Packages, with those that they need": [
            *(requirements.PACKAGE_LIMIT, fetcher.PACKAGES_LIMIT / GIB)
        ],
        "Wall time to choose packages, and to install them": [
            *(fetcher.RESOLVE_SECONDS, fetcher.INSTALL_SECONDS)
        ],
        "A build": [
            *(prepare.BUILD_SECONDS, 4 * prepare.BUILD_SECONDS),
            *(prepare.BUILD_MEMORY_MB / KIB, prepare.BUILD_SCRATCH_MB / KIB),
        ],
        "Sockets of one person at a table, in each web process; a request on one": [
            *(rooms.MOST_PAGES, actions.REQUEST_LIMIT / KIB)
        ],
        "Characters in a name at a table; seconds between two phrases": [
            *(NAME_LENGTH, pacing._BETWEEN_PHRASES.seconds)
        ],
        "Guests' kept matches of an address, and in all; the oldest is deleted first": [
            *(history._MAX_OF_AN_ADDRESS, history._MAX_OF_ALL_GUESTS)
        ],
        "Waiting reviews of a browser or account, of an address, and in all": [
            *(reviews._MAX_PENDING_OF_A_HOLDER, reviews._MAX_PENDING_OF_AN_ADDRESS),
            reviews._MAX_PENDING,
        ],
        "Finished reviews of an address, and in all; the oldest is deleted first": [
            *(reviews._MAX_KEPT_OF_AN_ADDRESS, reviews._MAX_KEPT, reviews.KEPT.days)
        ],
        "A review": [reviews.MAX_HANDS, reviews.MAX_FILE_BYTES / KIB, reviews.MAX_CPU_SECONDS],
        "Deals in a challenge": [MAX_DEALS],
        "A/B tests running, and matches in one": [comparisons.MAX_RUNNING, comparisons.MATCH_LIMIT],
        "API tokens": [accounts.MAX_TOKENS],
        "People on one invitation": [accounts.MAX_INVITED],
        "Wrong passwords for a name from an address": [
            *(settings.AXES_FAILURE_LIMIT, settings.AXES_COOLOFF_TIME.seconds / 60)
        ],
        "Password resets, or sign-ups, of an address in an hour": [_REQUESTS_AN_HOUR],
        "Rows in a page of the API": [MAX_PAGE_SIZE],
        "A request's head": [web_server.HEAD_LIMIT / KIB],
        "A request's body, files aside": [settings.DATA_UPLOAD_MAX_MEMORY_SIZE / MIB],
        "A log opened in the viewer": [SIZE_LIMIT / MIB, HANDS_A_PAGE],
        "A season's file, and its entrants": [
            season_file.SIZE_LIMIT / KIB,
            season_settings.MAX_ENTRANTS,
        ],
    }


def test_the_table_of_limits_has_the_codes_numbers():
    rows = re.findall(r"^\| (.+?) \| (.+?) \|(.*)\|$", THREATS.partition("## Limits")[2], re.M)
    ceilings = {f"ARENA_MAX_{name.upper()}": n for name, n in settings.ARENA_MAX_LIMITS.items()}
    written, coded = {}, limits_in_the_code()
    for what, limit, last in rows:
        if what != "What" and what not in WRITTEN_IN_PLACE:
            written[what] = numbers(limit)
        if name := re.search(r"ARENA_\w+", last):
            coded[what] = [ceilings.get(name[0]) or getattr(settings, name[0])]
    assert written == coded


def test_the_web_servers_limits_are_the_codes():
    section = RUNNING.partition("## On the internet")[2].partition("\n## ")[0]
    assert numbers(section) == [
        *(archive.UPLOAD_LIMIT / GIB, web_server.KEEP_ALIVE_SECONDS, threads.THREADS),
        *(web_server.STALL_SECONDS, web_server.LEAST_BYTES_A_SECOND, web_server.STALL_SECONDS),
        *(web_server.MAX_CONNECTIONS, 503),
        *(request_bodies.ROOM_FOR_A_USER / GIB, request_bodies.ROOM_FOR_STRANGERS / MIB, 503),
        request_bodies.IN_MEMORY / KIB,
    ]


def documented_settings():
    """Those in the operator's tables."""
    rows = "".join(re.findall(r"^\|.*", SETTINGS + THREATS, re.M))
    return set(re.findall(r"`(ARENA_\w+|[A-Z]+_URL)`", rows))


def test_the_settings_that_are_documented_are_those_that_are_read():
    files = [file for folder in ("arena", "workers") for file in (ROOT / folder).rglob("*.py")]
    source = "".join(file.read_text() for file in [*files, ROOT / "bots/user_folders.py"])
    reading = (
        r'(?:env\.\w+|environ\.get|\b(?:text|url|choice|number|integer))\(\s*"(ARENA_\w+|\w+_URL)"'
    )
    read = set(re.findall(reading, source))
    assert len(read) > 30
    assert read == documented_settings()


def test_every_setting_in_dot_env_reaches_the_containers(tmp_path):
    compose = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    if subprocess.run(f"{' '.join(compose)} version", shell=True, capture_output=True).returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Docker Compose is not installed")
    given = {name: f"my-{name.lower()}" for name in documented_settings() | {"AWS_CA_BUNDLE"}}
    lines = [f"{name}={value}\n" for name, value in given.items()]
    (tmp_path / ".env").write_text("".join([*lines, "POSTGRES_PASSWORD=unused\n"]))
    shutil.copy(COMPOSE, tmp_path)
    env = {name: value for name, value in os.environ.items() if name in ("PATH", "HOME")}
    shown = subprocess.check_output([*compose, "config"], cwd=tmp_path, env=env)
    services = yaml.safe_load(shown)["services"]
    for name in ("web", "worker", "beat"):
        assert given.items() - services[name]["environment"].items() == set()


def test_compose_has_no_default_secret():
    secrets = re.findall(r"^ +\w*(?:SECRET|PASSWORD)\w*: (.*)$", COMPOSE.read_text(), re.M)
    assert len(secrets) == 5
    assert all(re.match(r"\$\{\w+:\?", value) for value in secrets)


def test_every_metric_is_documented(db, storage):
    served = set(re.findall(r"^# TYPE (\w+)", metrics.exposition().decode(), re.M))
    documented = set(re.findall(r"`(arena_\w+)`", MONITORING))
    assert {name for name in served if not name.endswith("_created")} == documented
