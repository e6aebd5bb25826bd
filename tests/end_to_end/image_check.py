"""Builds the Dockerfile with buildah, and runs the image as compose.yaml does.

Only `make test-image` collects this file; docs/operators/docker.md says what it needs. The
containers share this host's network, and reach PostgreSQL and Redis by their sockets.
"""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import httpx
import psutil
import pytest

from tests.conftest import ROOT
from tests.servers.arenas import QUICK, Arena, compose_service
from tests.servers.stores import Redis

IMAGE = "localhost/tile-arena"
SERVICES = ("beat", "worker", "web")
SOCKETS = "/run/sockets"


def buildah(*arguments):
    return subprocess.check_output(["buildah", *arguments], text=True).strip()


def new_container(service):
    """buildah has no `systempaths`, so a bot here may get no /proc."""
    options = [f"--cap-drop={name}" for name in service["cap_drop"]]
    loosened = [each for each in service.get("security_opt", ()) if "systempaths" not in each]
    options += [f"--security-opt={each}" for each in loosened]
    return buildah("from", "--pull-never", *options, IMAGE)


class ImageArena(Arena):
    def __init__(self, folder, variables, sockets):
        super().__init__(folder, {})
        self.containers = {name: new_container(compose_service(name)) for name in SERVICES}
        self.options = [f"--env={name}={value}" for name, value in variables.items()]
        self.options += [f"--volume={file}:{SOCKETS}/{file.name}" for file in sockets]

    def inside(self, name, *command):
        return ["buildah", "run", "--network=host", *self.options, self.containers[name], *command]

    def execute(self, name, *command):
        """As `docker compose exec` does."""
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        return subprocess.run(self.inside(name, "--", *command), **options)

    def cli(self, *arguments):
        return self.execute("web", "arena", *arguments)

    def up(self):
        local = {"0.0.0.0": "127.0.0.1", "8000": "0"}
        for name in SERVICES:
            command = [local.get(word, word) for word in compose_service(name)["command"]]
            self.launch(name, self.inside(name, "--", *command))

    def is_healthy(self, name):
        kind, *command = compose_service(name)["healthcheck"]["test"]
        command = [word.replace("http://127.0.0.1:8000", self.url) for word in command]
        shell = ["sh", "-c"] if kind == "CMD-SHELL" else []
        return self.execute(name, *shell, *command).returncode == 0

    def main_process(self, name):
        inside = psutil.Process(self.services[name].pid).children(recursive=True)
        return next(process for process in inside if process.name() == "arena")

    def close(self):
        super().close()
        buildah("rm", *self.containers.values())


@pytest.fixture(scope="module")
def image():
    base = [f"--build-arg=BASE={os.environ['IMAGE_BASE']}"] if os.environ.get("IMAGE_BASE") else []
    command = ["buildah", "build", "--layers", "--network=host", *base, f"--tag={IMAGE}", ROOT]
    subprocess.run(command, check=True)


@pytest.fixture(scope="module")
def arena(image, postgres, seaweed, tmp_path_factory):
    database = postgres.new_database().rpartition("/")[2]
    with Redis(["--unixsocketperm", "777"]) as redis:  # its folder stays private
        variables = compose_service("web")["environment"] | QUICK | seaweed.environment()
        variables["DATABASE_URL"] = f"postgresql://arena@{SOCKETS.replace('/', '%2F')}/{database}"
        variables["REDIS_URL"] = f"unix://{SOCKETS}/redis.sock"
        sockets = [postgres.folder / ".s.PGSQL.5432", redis.folder / "redis.sock"]
        arena = ImageArena(tmp_path_factory.mktemp("image"), variables, sockets)
        try:
            arena.up()
            yield arena
        finally:
            arena.close()
            print(arena.log())


@pytest.fixture(scope="module")
def doctor(arena):
    return json.loads(arena.execute("worker", "arena", "doctor", "--json").stdout)


@pytest.mark.parametrize("name", SERVICES)
def test_a_service_is_healthy_with_no_privilege(arena, name):
    arena.wait_for(lambda: arena.is_healthy(name), f"{name} to be healthy", pause=2)
    process = arena.main_process(name)
    assert set(process.uids()) == {1000}
    assert "CapEff:\t0000000000000000" in Path(f"/proc/{process.pid}/status").read_text()


def test_the_engine_is_compiled(doctor):
    assert doctor["engine"] == "compiled"


def test_the_house_bots_are_ranked_and_shown(arena):
    api = arena.client()
    (match, *_) = arena.wait_for(lambda: api.get("matches/").json()["results"], "a match", pause=1)
    assert api.get(f"matches/{match['id']}/log/").status_code == 200
    with httpx.Client(base_url=arena.url, trust_env=False, timeout=120) as site:
        for address in (f"/matches/{match['id']}/", "/static/admin/css/base.css", "/api/v1/docs/"):
            assert site.get(address).status_code == 200, address
        assert "Sezonlar" in site.get("/", headers={"Accept-Language": "tr"}).text


@pytest.mark.parametrize("language", ["python", "javascript", "cpp"])
def test_the_image_has_what_a_starter_needs(arena, language):
    for command in (
        ["new", "okey101", language, "--language", language],
        ["check", "okey101", language, "--set", "hands=1", "--no-sandbox"],
    ):
        done = arena.execute("worker", "arena", *command)
        assert done.returncode == 0, done.stdout + done.stderr


def test_an_uploaded_bot_passes_its_trial(arena, doctor):
    author = arena.add_user("ada")
    if not doctor["ok"]:
        pytest.skip(f"no sandbox starts in this container: {doctor['checks'][0]['cure']}")
    host = {"env": {**arena.env, "ARENA_SERVER": arena.url, "ARENA_TOKEN": author["token"]}}
    for command in ("new", "upload"):
        client = [Path(sys.executable).with_name("arena"), command, "okey101", "serce"]
        subprocess.run(client, cwd=arena.folder, check=True, **host)


def test_a_backup_is_whole(arena):
    for command in (["backup", "arena.tar"], ["restore", "--check", "arena.tar"]):
        done = arena.cli(*command)
        assert done.returncode == 0, done.stderr


def test_the_services_stop_cleanly(arena):
    for name in SERVICES:
        arena.main_process(name).send_signal(signal.SIGTERM)
        assert arena.services.pop(name).wait(120) == 0
    assert "Traceback" not in arena.log()
