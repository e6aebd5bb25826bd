"""What goes into an upload of an author's folder, and what the author is told of it."""

import shutil
import zipfile

import pytest

from tests.workers.helpers import write_folder
from tile_arena.bots.packaging.archive import copy_bot, packed
from tile_arena.bots.packaging.containers import Kind
from tile_arena.bots.packaging.errors import BadBot
from tile_arena.bots.packaging.selection import LARGE, Listed, select_files

KEY = "-----BEGIN OPENSSH PRIVATE KEY-----\nmade up\n"


@pytest.fixture
def folder(tmp_path):
    return write_folder(tmp_path / "mine", {"bot.py": ""})


def chosen(folder):
    return {one.name for one in select_files(folder).members if one.kind is not Kind.FOLDER}


SECRETS = {
    **dict.fromkeys([".env", ".ENV.local", "src/.env.production", "prod.env", ".envrc"], "A=1"),
    **dict.fromkeys(["id_ed25519", "keys/server.key", "me.pem", "me.p12", "credentials"], "x"),
    **dict.fromkeys([".netrc", ".npmrc", ".pypirc", "kaggle.json", "logins.json"], "x"),
    ".docker/config.json": "x",
    "deploy": KEY,
    "both.pem": f"-----BEGIN CERTIFICATE-----\n{KEY}",
    "project-1234.json": '{"private_key": "-----BEGIN PRIVATE KEY-----\\n"}',
    **dict.fromkeys(["notes.txt", "NOTES.md", "upload.sh"], f"ARENA_TOKEN=ta_{'0f' * 24}"),
    **dict.fromkeys([".env copy", ".env - Copy", ".env (1)", ".env2"], "A=1"),
    "connect.sh": f"BOT_TOKEN=tb_{'0f' * 24}",
    "config.json": f'{{"token": "ghp_{"aB3" * 12}"}}',
    "download.py": f'TOKEN = "hf_{"aB" * 17}"',
    "env.txt": f"OPENAI_API_KEY=sk-proj-{'aB3-' * 20}x",
    "aws.txt": "export AWS_SECRET_ACCESS_KEY=abc",
}
ORDINARY = {
    **dict.fromkeys([".env.example", "env.py", "secrets.py", "tokens.json", "id_rsa.pub"], ""),
    "lib/credentials/__init__.py": "",
    "lib/hub.py": f'hf_hub_download_with_a_very_long_name_indeed(token="hf_{"x" * 34}")',
    "certifi/cacert.pem": "# Issuer\n-----BEGIN CERTIFICATE-----\n",
    "lib/vectors.py": f'KEY = """\n{KEY}"""',
    "player": f"\x7fELF\0\n{KEY}",
}


def test_secrets_are_left_out_and_named_and_their_lookalikes_stay(folder):
    write_folder(folder, SECRETS | ORDINARY | {".aws/config": "", ".ssh/work": ""})
    assert chosen(folder) == {"bot.py", *ORDINARY}
    assert set(select_files(folder).secrets) == {*SECRETS, ".aws/", ".ssh/"}


def test_a_token_that_powershell_saved_is_found(folder):
    (folder / "mine.txt").write_text(f"ta_{'0f' * 24}\r\n", "utf-16")
    assert select_files(folder).secrets == ["mine.txt"]


def test_a_link_to_a_secret_is_one(folder, tmp_path):
    write_folder(tmp_path, {"mine/.env": "A=1", "away/.aws/config": "", "away/deploy": KEY})
    links = {"a": ".env", "b": "a", "c": "../away/.aws", "d": "../away/deploy", "e": "bot.py"}
    for name, target in links.items():
        (folder / name).symlink_to(target)
    (folder / "+hard").hardlink_to(folder / ".env")
    assert chosen(folder) == {"bot.py", "e"}


def test_the_arenas_own_home_is_left_out(folder, monkeypatch):
    write_folder(folder, {"state/data/arena.sqlite3": ""})
    monkeypatch.setenv("ARENA_HOME", str(folder / "state"))
    assert select_files(folder).secrets == ["state/"]


def test_an_author_can_bring_back_what_is_no_secret(folder):
    files = {"book.key": "", "secrets/a": "", "secrets/b": "", ".env": ""}
    write_folder(folder, files | {"bot.toml": 'not_secret = ["*.key", "secrets/a"]'})
    assert chosen(folder) == {"bot.py", "bot.toml", "book.key", "secrets/a"}


@pytest.mark.parametrize(
    ("exclude", "left"),
    [
        ('["data/", "*.log"]', set()),
        ('"/a.log"', {"data/raw/b.log", "data/w.bin"}),
        ('["data/", "!data/w.bin"]', {"a.log", "data/w.bin"}),
        ('["*", "!*.py", "!.env"]', set()),
        (r"['.\data\raw', './a.log']", {"data/w.bin"}),
    ],
)
@pytest.mark.parametrize("wrapper", ["", "inner/"])
def test_exclude_takes_gitignore_patterns(exclude, left, wrapper, tmp_path):
    files = dict.fromkeys(["bot.py", ".env", "a.log", "data/raw/b.log", "data/w.bin"], "")
    write_folder(tmp_path / wrapper, files | {"bot.toml": f"exclude = {exclude}"})
    assert chosen(tmp_path) == {wrapper + name for name in ("bot.py", "bot.toml", *left)}


def test_what_is_excluded_counts_against_no_limit(folder, tmp_path):
    write_folder(folder, {"bot.toml": 'exclude = ["data"]', "data/games": ""})
    with (folder / "data/games").open("wb") as file:
        file.truncate(5 << 30)
    (folder / "data/python").symlink_to("/nowhere")
    copy_bot(folder, "riichi", tmp_path / "copy")
    assert sorted(path.name for path in (tmp_path / "copy").iterdir()) == ["bot.py", "bot.toml"]


def test_an_invalid_pattern_is_refused(folder):
    write_folder(folder, {"bot.toml": 'exclude = ["!"]'})
    with pytest.raises(BadBot, match="exclude takes patterns"):
        select_files(folder)


def test_large_and_git_ignored_files_go_in_and_are_listed(folder, tmp_path):
    write_folder(
        tmp_path, {".git/info/exclude": "mine/own", ".gitignore": "*.pt\r\nruns/\r\n!\r\n"}
    )
    files = {
        "own": "1",
        "a.pt": "12",
        "sub/b.pt": "",
        "sub/.gitignore": "!b.pt\n/c",
        "sub/c": "123",
    }
    runs = {f"runs/{number}/log": "1" for number in range(9)} | {"runs/best": "1" * 2 * LARGE}
    write_folder(folder, files | runs | {"table": "1" * LARGE})
    assert chosen(folder) == {"bot.py", "table", *files, *runs}
    assert select_files(folder).large_or_ignored == [
        Listed("runs/best", 1, 2 * LARGE, True),
        Listed("table", 1, LARGE, False),
        Listed("runs/", 9, 9, True),
        Listed("sub/c", 1, 3, True),
        Listed("a.pt", 1, 2, True),
        Listed("own", 1, 1, True),
    ]


def test_an_archive_is_sent_as_it_is_unless_it_holds_a_secret(folder, tmp_path):
    archive = tmp_path / "mine.zip"
    shutil.make_archive(folder, "zip", folder)
    with packed(archive, "riichi") as sent:
        assert sent == archive
    shutil.make_archive(folder, "zip", write_folder(folder, {".env": "A=1"}))
    with packed(archive, "riichi") as sent, zipfile.ZipFile(sent) as opened:
        assert opened.namelist() == ["bot.py"]
    copy_bot(archive, "riichi", tmp_path / "copy")
    assert [path.name for path in (tmp_path / "copy").iterdir()] == ["bot.py"]
