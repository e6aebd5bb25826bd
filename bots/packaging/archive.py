"""Bot archives: checking one, unpacking it, and packing a folder into one."""

import codecs
import contextlib
import functools
import os
import shutil
import stat
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from json import detect_encoding
from pathlib import Path
from typing import IO, cast

from tile_arena.bots.packaging.containers import (
    CHUNK,
    Member,
    Timed,
    file_members,
    refusing_damage,
    tar_members,
)
from tile_arena.bots.packaging.errors import BadBot
from tile_arena.bots.packaging.layout import Layout, plan_layout
from tile_arena.bots.packaging.manifest import (
    MANIFEST_LIMIT,
    SOURCE_SUFFIXES,
    Manifest,
    check_common_mistakes,
    make_manifest,
)
from tile_arena.bots.packaging.selection import Selection, select_files

UPLOAD_LIMIT = 1 << 30
UNPACKED_LIMIT = 4 << 30
_MAX_EXPANSION = 100
"""Past `_SMALL` bytes, an archive may unpack to this many times its own size."""
_SMALL = 256 << 20
_READING_SECONDS = 60

Report = Callable[[Selection], None]
"""Hears what was chosen of an author's files, before anything is refused for its size."""


def inspect_upload(file: IO[bytes], filename: str, game: str) -> Manifest:
    """Judges a new upload's layout and manifest without writing anything. Raises `BadBot`."""
    try:
        return _read_upload(file, filename, game, is_new=True)[1]
    finally:
        file.seek(0)


def unpack(file: IO[bytes], filename: str, game: str, into: Path) -> Manifest:
    """Makes the folder `into` from an upload, whole or not at all. Raises `BadBot`."""
    layout, manifest = _read_upload(file, filename, game, is_new=False)
    with refusing_damage(), _new_folder(into) as folder:
        _write(file_members(file, filename), layout, folder, fix=True)
    return manifest


def bot_name(source: Path) -> str:
    """A folder's or a file's name without its ending; the folder's for a lone bot.py."""
    source = Path(os.path.abspath(source))
    if source.is_dir():
        return source.name
    name = source.stem.removesuffix(".tar")
    return (source.parent.name or name) if name.lower() == "bot" else name


def copy_bot(source: Path, game: str, into: Path, report: Report = lambda _: None) -> Manifest:
    """Makes `into` as `unpack` would from what `packed` gives. Raises `BadBot`."""
    with _selected(source, game, report) as (selection, layout):
        manifest = _manifest(lambda: selection.members, layout, game, is_new=True)
        with _new_folder(into) as folder:
            _write(selection.members, layout, folder, fix=True)
    return manifest


@contextlib.contextmanager
def packed(source: Path, game: str, report: Report = lambda _: None) -> Iterator[Path]:
    """The file to upload for a folder or a file. Raises `BadBot` for what an arena refuses at once.

    A file is that itself, unless it is an archive with something to leave out.
    """
    with tempfile.TemporaryDirectory(prefix="tile-arena-upload-") as scratch:
        with _selected(source, game, report) as (selection, layout):
            if source.is_dir() or selection.secrets or selection.excluded:
                source = Path(scratch, "bot.zip")
                with source.open("w+b") as out:
                    _zip(selection.members, layout, out)
                    inspect_upload(out, source.name, game)
        yield source


def unpack_built(file: IO[bytes], into: Path) -> None:
    """Makes `into` from the tar archive that a build gave back, which is trusted no more."""
    with refusing_damage(), _new_folder(into) as folder:
        file.seek(0)
        layout = plan_layout(tar_members(file), UNPACKED_LIMIT, tidy=False)
        file.seek(0)
        _write(tar_members(file), layout, folder, fix=False)


@contextlib.contextmanager
def _selected(source: Path, game: str, report: Report) -> Iterator[tuple[Selection, Layout]]:
    with tempfile.TemporaryDirectory(prefix="tile-arena-bots-") as scratch:
        folder = source
        if not source.is_dir():
            folder = Path(scratch, "bot")
            with source.open("rb") as file:
                inspect_upload(file, source.name, game)
                unpack(file, source.name, game, folder)
        selection = select_files(folder)
        report(selection)
        yield selection, plan_layout(selection.members, UNPACKED_LIMIT)


def _zip(members: list[Member], layout: Layout, out: IO[bytes]) -> None:
    """The same files give the same bytes."""

    def entry(path: str, mode: int) -> zipfile.ZipInfo:
        info = zipfile.ZipInfo(path)
        info.create_system = 3  # Unix, whose modes these are
        info.external_attr = mode << 16
        info.compress_type = zipfile.ZIP_DEFLATED
        return info

    with zipfile.ZipFile(out, "w") as archive:
        for path in sorted(layout.folders):
            archive.writestr(entry(f"{path}/", stat.S_IFDIR | 0o755), b"")
        for path, number in layout.files.items():
            member = members[number]
            info = entry(path, stat.S_IFREG | (0o755 if member.executable else 0o644))
            info.file_size = member.size
            with member.open() as source, archive.open(info, "w") as packed:
                shutil.copyfileobj(source, packed, CHUNK)
        for path, target in layout.links.items():
            archive.writestr(entry(path, stat.S_IFLNK | 0o777), target)


def _read_upload(
    file: IO[bytes], filename: str, game: str, is_new: bool
) -> tuple[Layout, Manifest]:
    size = file.seek(0, os.SEEK_END)
    if size > UPLOAD_LIMIT:
        raise BadBot(
            "the upload is larger than {0} GiB; leave out what the bot does not need, or "
            "ask the operator for a runtime that has it",
            UPLOAD_LIMIT >> 30,
        )
    limit = min(UNPACKED_LIMIT, max(_SMALL, _MAX_EXPANSION * size))
    members = functools.partial(
        file_members, cast(IO[bytes], Timed(file, _READING_SECONDS)), filename
    )
    with refusing_damage():
        layout = plan_layout(members(), limit)
        return layout, _manifest(members, layout, game, is_new)


def _manifest(
    members: Callable[[], Iterable[Member]], layout: Layout, game: str, is_new: bool
) -> Manifest:
    @functools.cache
    def read(name: str) -> bytes | None:
        if name in layout.files:
            for member in islice(members(), layout.files[name], None):
                with member.open() as file:
                    return _fix_windows_text(name.lower(), file.read(MANIFEST_LIMIT + 1))
        return None

    files = {*layout.files, *layout.links}
    if is_new:
        check_common_mistakes(files, read)
    return make_manifest(files, read, game)


@contextlib.contextmanager
def _new_folder(into: Path) -> Iterator[Path]:
    into.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unpacking-", dir=into.parent) as scratch:
        folder = Path(scratch, "bot")
        folder.mkdir()
        yield folder
        folder.rename(into)


def _write(members: Iterable[Member], layout: Layout, folder: Path, fix: bool) -> None:
    """Modes are set whatever the umask, since the bot may run under a uid of its own."""
    for path in ["", *sorted(layout.folders)]:
        (folder / path).mkdir(exist_ok=True)
        (folder / path).chmod(0o755)
    paths = defaultdict(list)
    for path, number in layout.files.items():
        paths[number].append(folder / path)
    for number, member in enumerate(members):
        if number in paths:
            first, *copies = paths[number]
            _write_file(member, first, _fix_windows_text if fix else lambda _, data: data)
            for copy in copies:
                shutil.copy(first, copy)
    # Last, so that nothing is ever written through a link.
    for path, target in layout.links.items():
        (folder / path).symlink_to(target)


def _write_file(member: Member, path: Path, fix: Callable[[str, bytes], bytes]) -> None:
    with member.open() as source, path.open("wb") as file:
        head = source.read(CHUNK)
        if len(head) < CHUNK:
            head = fix(path.name.lower(), head)
        file.write(head)
        shutil.copyfileobj(source, file, CHUNK)
    # A zip made on Windows has no executable bits.
    runs = member.executable or head.startswith((b"#!", b"\x7fELF"))
    path.chmod(0o755 if runs else 0o644)


def _fix_windows_text(name: str, data: bytes) -> bytes:
    """Undoes what Windows editors do to a file, where its interpreter would choke on that."""
    is_code = name.endswith((*SOURCE_SUFFIXES, ".h", ".hpp", ".sh"))
    if is_code and detect_encoding(data) == "utf-16":
        data = data.decode("utf-16", errors="replace").encode()
    text = data.removeprefix(codecs.BOM_UTF8)
    is_script = text.startswith(b"#!") or name.endswith(".sh") or name == "makefile"
    return text.replace(b"\r\n", b"\n") if is_script and b"\0" not in text else data
