"""How a bot is built and started: its `bot.toml`, and what its files imply without one."""

import os
import posixpath
import re
import shlex
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tile_arena.bots.packaging.errors import BadBot
from tile_arena.bots.packaging.misnamed import rename_advice
from tile_arena.bots.packaging.toml import decode_toml, parse_toml
from tile_arena.engine.games import get_game
from tile_arena.engine.messages import msg
from tile_arena.engine.options import unknown

MANIFEST = "bot.toml"
MANIFEST_LIMIT = 16 * 1024
RUNTIME_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,39}")
PATTERN_KEYS = ("exclude", "not_secret")

Read = Callable[[str], bytes | None]
"""Gives the start of one of a bot's files, or None for a link."""

_KEYS: dict[str, tuple[tuple[type, ...], str]] = {
    "format": ((int,), "1"),
    "runtime": ((str,), msg('a name in quotes, such as "python"')),
    "command": ((str, list), msg('text in quotes, such as "python main.py", or a list of words')),
    "build": ((str, list), msg('text in quotes, such as "make", or a list of words')),
    "protocol": ((str,), msg("a name in quotes")),
    "reusable": ((bool,), msg("true or false, without quotes")),
    **dict.fromkeys(
        PATTERN_KEYS, ((str, list), msg('a list of patterns, such as ["logs/", "*.csv"]'))
    ),
}
_INTERPRETERS = {".py": ("python", "-u"), ".js": ("node",), ".mjs": ("node",), ".cjs": ("node",)}
_CXX = "c++ -O2 -std=c++20 -o bot {}"
_COMPILERS = {".cpp": _CXX, ".cc": _CXX, ".c": "cc -O2 -o bot {} -lm"}
SOURCE_SUFFIXES = (*_INTERPRETERS, *_COMPILERS)
ENTRY_FILES = (*(f"bot{suffix}" for suffix in SOURCE_SUFFIXES), "bot")
"""What starts a bot that has no `command`. The first one present wins."""

_SHELLS = ("sh", "bash", "dash", "env")
_LAUNCHER = re.compile(
    r"(?!/usr/|/bin/|/bot/)(.*/)?(pyw?|pythonw?[\d.]*|node)(\.exe)?", re.IGNORECASE | re.DOTALL
)
"""An interpreter as it is started on the author's machine. Those folders are the sandbox's too."""
_ESCAPE_IN_PATH = re.compile(
    r"""^[^#'\n]*"[^"'\n]*([\w.]\\([bf]|[tnr][\w-]*\.[a-z])|(?<![\w.])\.\\[tr]\w)""", re.MULTILINE
)
"""Such as "src\\bot.py", which is valid TOML for a name with a backspace in it."""
_FOR_WINDOWS = msg("is a program for Windows, so build it for Linux, or upload its source")
_USE_SLASHES = msg(
    "Between double quotes a backslash starts an escape, so write paths with forward "
    'slashes: "src/main.py"'
)


@dataclass(frozen=True)
class Manifest:
    runtime: str
    command: tuple[str, ...]
    """Run in the bot's folder, with the seat's number after it."""
    build: str | None = None
    """A shell command."""
    protocol: str = ""
    """Empty for the game's default."""
    reusable: bool = False
    may_fork: bool = True
    """`reusable` is not set either way, so the kit may fork the loaded bot for each match."""


def read_manifest(folder: Path, game: str | None) -> Manifest:
    """The manifest of an unpacked bot. With no game, any protocol passes. Raises `BadBot`."""
    return make_manifest(list_files(folder), lambda name: read_start(folder / name), game)


def list_files(folder: Path) -> set[str]:
    """The paths of all files within a folder."""
    return {
        os.path.relpath(os.path.join(parent, name), folder)
        for parent, _, names in os.walk(folder, onerror=_raise)
        for name in names
    }


def read_start(path: Path) -> bytes | None:
    """As much of a file as a `bot.toml` may hold, and a byte more. None for a link."""
    if path.is_symlink() or not path.is_file():
        return None
    with path.open("rb") as file:
        return file.read(MANIFEST_LIMIT + 1)


def _raise(error: OSError) -> None:
    raise error


def check_common_mistakes(files: Collection[str], read: Read) -> None:
    """Refuses a new bot whose `bot.toml` would be passed over or misread. A stored one plays on."""
    if not _find(MANIFEST, files) and (advice := rename_advice(MANIFEST, files)):
        raise BadBot(advice)
    text = _text(files, read)
    if found := _ESCAPE_IN_PATH.search(text):
        line = text.count("\n", 0, found.start()) + 1
        raise BadBot("bot.toml: line {0} has a backslash in a path. {1}", line, _USE_SLASHES)


def make_manifest(files: Collection[str], read: Read, game: str | None) -> Manifest:
    """The manifest of a bot with these file paths."""
    given = read_settings(files, read)
    build = given.get("build", "")
    if isinstance(build, list):
        build = shlex.join(_with_slashes(word, files) for word in build)
    build = _with_slashes(build, files)
    runtime = given.get("runtime", "").strip().lower()
    if runtime and not RUNTIME_NAME.fullmatch(runtime):
        raise BadBot("bot.toml: {0!r:.60} is no runtime's name; see `arena runtime list`", runtime)
    if "command" in given:
        command = _command(given["command"], files, built=bool(build))
    elif entry := _entry(files, runtime):
        suffix = _suffix(entry)
        if suffix in _COMPILERS:
            build = build or _COMPILERS[suffix].format(entry)
            command = ("./bot",)
        else:
            command = _starter(entry)
    elif build:
        command = _starter({"python": "bot.py", "node": "bot.js"}.get(runtime, "bot"))
    else:
        raise _no_entry(files)
    return Manifest(
        runtime or (_runtime_of(command[0]) if build else _runtime_behind(command, files, read)),
        command,
        build or None,
        _protocol(given.get("protocol", ""), game),
        given.get("reusable", False),
        "reusable" not in given,
    )


def _text(files: Collection[str], read: Read) -> str:
    data = read(name) if (name := _find(MANIFEST, files)) else b""
    if data is None:
        raise BadBot("bot.toml is a link; put the file itself in its place")
    if len(data) > MANIFEST_LIMIT:
        raise BadBot("bot.toml may hold {0} KiB at most; shorten it", MANIFEST_LIMIT >> 10)
    try:
        return decode_toml(data)
    except UnicodeDecodeError:
        raise BadBot("bot.toml is not UTF-8 text; save it as UTF-8") from None


def read_settings(files: Collection[str], read: Read) -> dict[str, Any]:
    """What the `bot.toml` among these files says, with its types checked. Raises `BadBot`."""
    text = _text(files, read)
    try:
        parsed = parse_toml(text)
    except (ValueError, RecursionError) as error:
        cure = msg('Write one setting a line, with text in straight quotes: runtime = "python"')
        if re.search(r"Unescaped|hex value|Escaped character", str(error)):
            cure = _USE_SLASHES
        raise BadBot("bot.toml is not valid TOML: {0!s:.200}. {1}", error, cure) from None
    settings = {key.lower(): value for key, value in parsed.items()}
    for key, value in settings.items():
        if key not in _KEYS:
            raise BadBot("bot.toml: {0}", unknown(msg("setting"), key, _KEYS))
        types, wanted = _KEYS[key]
        words = value if isinstance(value, list) else [str(value)]
        if type(value) not in types or not all(type(w) is str and "\0" not in w for w in words):
            raise BadBot("bot.toml: {0} must be {1}, not {2!r:.60}", key, wanted, value)
        if key in PATTERN_KEYS:
            settings[key] = value if isinstance(value, list) else value.strip().split("\n")
            if any(re.search(r"\S[\b\t\n\f\r]\S", pattern) for pattern in settings[key]):
                raise BadBot("bot.toml: {0} has a backslash in a path. {1}", key, _USE_SLASHES)
    if settings.get("format", 1) != 1:
        raise BadBot("bot.toml: this arena reads format 1 only; remove the format line")
    return settings


def _command(given: str | list[str], files: Collection[str], built: bool) -> tuple[str, ...]:
    if isinstance(given, str):
        try:
            # `.\bot` and `src\main.py`, as they are written on Windows.
            words = shlex.split(re.sub(r"(?<=[\w.:])\\(?=\w)|(?<=\.)\\(?=\.)", "/", given))
        except ValueError as error:
            raise BadBot("bot.toml: command cannot be split into words ({0})", error) from None
        if {"&&", "||", "|", ";", ">", "<", "2>", "2>&1"} & set(words):
            raise BadBot(
                "bot.toml: command is not run by a shell; put the line in a script and "
                'write command = "sh run.sh"'
            )
    else:
        words = [word.replace("\\", "/") for word in given[:1]]
        words += [_with_slashes(word, files) for word in given[1:]]
    if not words or not words[0]:
        raise BadBot("bot.toml: command is empty; name a program, or remove the line")
    words = _with_our_interpreter(words, files, built)
    if _suffix(words[0]) in _INTERPRETERS:
        words[:1] = _starter(words[0])
    elif "/" not in words[0] and (words[0] in files or words[0] == "bot"):
        words[0] = f"./{words[0]}"
    # The program or its script must be there already, unless the build makes it.
    at = next((i for i, word in enumerate(words) if i and not word.startswith("-")), 0)
    if "/" in words[0] and not words[0].startswith("/"):
        at = 0
    elif words[at].startswith("/") or _suffix(words[at]) not in (*_INTERPRETERS, ".sh"):
        return tuple(words)
    if found := _find(posixpath.normpath(words[at]), files):
        words[at] = found if at else f"./{found}"
    elif not built:
        raise _not_among(posixpath.normpath(words[at]), files)
    return tuple(words)


def _with_slashes(text: str, files: Collection[str]) -> str:
    """Respells the paths of the bot's files. Any other backslash may be meant."""

    def respelt(found: re.Match[str]) -> str:
        path = found[0].replace("\\", "/")
        return path if posixpath.normpath(path) in files else found[0]

    return re.sub(r"(?<![\w.\\-])[\w.-]+(\\[\w.-]+)+", respelt, text)


def _with_our_interpreter(words: list[str], files: Collection[str], built: bool) -> list[str]:
    """`py -3`, `python.exe` and `.venv/bin/python` all mean the runtime's `python`."""
    program, *rest = words
    found = _LAUNCHER.fullmatch(program)
    may_be_built = built and re.match(r"[\w.-]+/", program) and _suffix(program) != ".exe"
    if not found or may_be_built or posixpath.normpath(program) in files:
        return words
    if found[2].lower() == "node":
        return ["node", *rest]
    if rest and re.fullmatch(r"-(V:)?3[\d.-]*", rest[0]):
        del rest[0]
    return [program if _runtime_of(program) == "python" else "python", *rest]


def _not_among(name: str, files: Collection[str]) -> BadBot:
    cure = msg("add the file, or correct the command")
    if re.match("[A-Za-z]:/", name):
        cure = msg("that is a path on your own machine, so give the path within the bot's folder")
    elif _find(f"{name}.exe", files):
        cure = msg("{0:.100}.exe {1}", name, _FOR_WINDOWS)
    cure = rename_advice(name, files) or cure
    return BadBot(
        "bot.toml's command needs {0!r:.100}, which is not among the bot's files; {1}",
        name,
        cure,
    )


def _entry(files: Collection[str], runtime: str) -> str | None:
    present = [found for name in ENTRY_FILES if (found := _find(name, files))]
    fitting = [name for name in present if _runtime_of(_starter(name)[0]) == runtime]
    return next(iter(fitting or present), None)


def _starter(entry: str) -> tuple[str, ...]:
    interpreter = _INTERPRETERS.get(_suffix(entry))
    return (*interpreter, entry) if interpreter else (f"./{entry}",)


def _runtime_of(program: str) -> str:
    if re.fullmatch(r"python[\d.]*", program):
        return "python"
    return "node" if program == "node" else "native"


def _runtime_behind(command: tuple[str, ...], files: Collection[str], read: Read) -> str:
    """The runtime of the command's program, or of the interpreter that its script starts."""
    if (runtime := _runtime_of(command[0])) != "native":
        return runtime
    in_shell = posixpath.basename(command[0]) in _SHELLS
    words = command if in_shell else command[:1]
    text = " ".join(words)
    if script := next((path for path in map(posixpath.normpath, words) if path in files), None):
        data = read(script) or b""
        if in_shell or data.startswith(b"#!"):
            text += "\n" + re.sub(r"(?<!\S)#(?!!).*", "", data.decode(errors="replace"))
    started = re.findall(r"(?<![\w./$-])(python|py|node)[\d.]*(?:\.exe)?(?![\w./=-])", text)
    return "python" if {"python", "py"} & set(started) else "node" if started else "native"


def _protocol(name: str, game: str | None) -> str:
    name = name.strip().lower()
    if name and game and name not in (protocols := get_game(game).protocols):
        raise BadBot("bot.toml: {0}", unknown(msg("protocol"), name, protocols))
    return name


def _suffix(name: str) -> str:
    return posixpath.splitext(name)[1].lower()


def _find(name: str, files: Collection[str]) -> str | None:
    """The file of that name, or else one that differs from it in letter case alone."""
    if name in files:
        return name
    return min((file for file in files if file.lower() == name.lower()), default=None)


def _no_entry(files: Collection[str]) -> BadBot:
    for name in ENTRY_FILES[:-1]:
        if advice := rename_advice(name, files):
            return BadBot("the entry file is missing: {0}", advice)
    if program := _find("bot.exe", files):
        return BadBot("the entry file is missing: {0} {1}", program, _FOR_WINDOWS)
    by_depth = sorted(files, key=lambda file: (file.count("/"), file))
    seen = ", ".join(by_depth[:6]) + (", ..." if len(by_depth) > 6 else "")
    sources = [file for file in by_depth if _suffix(file) in _INTERPRETERS]
    named = [file for file in sources if posixpath.basename(file).lower() in ENTRY_FILES]
    example = shlex.join(_starter(next(iter(named or sources), "main.py")))
    return BadBot(
        "the entry file is missing: there is no bot.py, bot.js, bot.cpp or program named "
        "bot at the top of the bot's folder, which holds {0:.400}. Give the main file one "
        'of those names, or add a bot.toml with command = "{1:.200}"',
        seen or msg("no files"),
        example,
    )
