"""Reads a bot's `requirements.txt`: packages by name and version, and nothing else."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from json import detect_encoding
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from tile_arena.bots.packaging.errors import BadBot
from tile_arena.bots.packaging.misnamed import rename_advice
from tile_arena.engine.messages import msg

REQUIREMENTS = "requirements.txt"
REQUIREMENTS_LIMIT = 1 << 20
"""Bytes. A file with hashes has a line for each wheel of each package."""
PACKAGE_LIMIT = 200
_LINE_LIMIT = 500

_KIT = re.compile(r"(-e\s.*[=/\\])?(tile[-_]arena|librt)(\s*[@=<>~;].*)?", re.IGNORECASE)
_EDITABLE_KIT = re.compile(r"\(tile[-_]arena==[\w.+]+\)\r?\n-e [^\r\n]*")
"""What `pip freeze` says of the kit, which the runtime has."""
_GPU_ONLY = re.compile(r"(nvidia|cuda)-.*|(pytorch-)?triton(-\w+)?")
_WINDOWS_ONLY = {"pywin32", "pypiwin32", "pywinpty", "windows-curses"}
_CPU_TWINS = {"onnxruntime-gpu": "onnxruntime", "onnxruntime-directml": "onnxruntime"}
_BUILT_FOR_A_DEVICE = {"torch", "torchvision", "torchaudio"}
_HASH = re.compile(r"\s--hash[=\s]\s*(sha256:[0-9a-f]{64})(?!\S)", re.IGNORECASE)
_HARMLESS_OPTION = re.compile(r"--(prefer-binary|require-hashes|only-binary[= ]\S+)")
_PLACE = re.compile(r"[/\\@]|^\.|\.(whl|zip|tar|t?gz|bz2|xz)\b", re.IGNORECASE)
_PLAIN_MARKER = re.compile(r"""([\w\s.'"<>=!~(),*]|(?<=\w)-)*""", re.ASCII)


@dataclass(frozen=True)
class Wanted:
    """One package that a bot asks for."""

    name: str
    requirement: str
    """In a form that no installer could take for an option or a path."""
    hashes: frozenset[str] = frozenset()
    """If there are any, the wheel must have one of them."""


def read_requirements(folder: Path, files: Collection[str]) -> list[Wanted] | None:
    """Those that the bot does not bundle, or None if it has no such file. Raises `BadBot`."""
    name = max((file for file in files if file.lower() == REQUIREMENTS), default=None)
    if name is None:
        if advice := rename_advice(REQUIREMENTS, files):
            raise BadBot(advice)
        return None
    with (folder / name).open("rb") as file:  # an unpacked bot's links stay within it
        wanted = parse_requirements(file.read(REQUIREMENTS_LIMIT + 1))
    installed = (re.fullmatch(r"([^/-]+)-[^/]+\.dist-info/METADATA", file) for file in files)
    bundled = {canonicalize_name(found[1]) for found in installed if found}
    return [each for each in wanted if each.name not in bundled]


def parse_requirements(data: bytes) -> list[Wanted]:
    if len(data) > REQUIREMENTS_LIMIT:
        raise BadBot("requirements.txt may hold {0} MiB at most", REQUIREMENTS_LIMIT >> 20)
    wanted = []
    # Only a comment can have letters past ASCII, so a Windows code page does no harm.
    for number, line in _lines(data.decode(detect_encoding(data), errors="replace")):
        try:
            if package := _parse_line(line):
                wanted.append(package)
        except BadBot as error:
            shown = re.sub(r"//[^/\s]*@", "//", line[:_LINE_LIMIT])  # less any password
            raise BadBot(
                "requirements.txt, line {0}: {1!r:.120} {2}", number, shown, error
            ) from None
        if len(wanted) > PACKAGE_LIMIT:
            raise too_many_packages()
    return wanted


def release_of(pin: str) -> str:
    """`loguru==0.7.3`, from a line that has that and its hashes."""
    return pin.partition(" ")[0]


def too_many_packages() -> BadBot:
    return BadBot(
        "the bot needs more than {0} packages; list only those that it imports when it plays",
        PACKAGE_LIMIT,
    )


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Without comments, and with those that end in a backslash joined to the next."""
    parts: list[str] = []
    # PowerShell's `>>` adds UTF-16 to a file of any encoding, and so a NUL to each letter.
    text = re.sub("[\0\ufeff\u200b]", "", text)
    text = _EDITABLE_KIT.sub("\n", text)
    for number, line in enumerate([*re.split("\r\n?|\n", text), ""], 1):
        line = " ".join(line.split())
        line = f" {line}".partition(" #")[0].strip()
        parts.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            if whole := " ".join(" ".join(parts).split()):
                yield number + 1 - len(parts), whole
            parts.clear()


def _parse_line(line: str) -> Wanted | None:
    hashes = frozenset(found.lower() for found in _HASH.findall(line))
    line = _HASH.sub("", line)
    if len(line) <= _LINE_LIMIT and (_KIT.fullmatch(line) or _HARMLESS_OPTION.fullmatch(line)):
        return None
    requirement = _requirement(line)
    name: str = canonicalize_name(requirement.name)
    if name in _WINDOWS_ONLY or _GPU_ONLY.fullmatch(name):
        return None
    if name in _CPU_TWINS or name in _BUILT_FOR_A_DEVICE:
        # The same release, in whichever build is for this machine's CPU.
        name, hashes = _CPU_TWINS.get(name, name), frozenset()
        requirement.specifier = SpecifierSet(re.sub(r"\+[\w.]+", "", str(requirement.specifier)))
    requirement.name = name
    return Wanted(name, str(requirement), hashes)


def _requirement(line: str) -> Requirement:
    editable = line.startswith(("-e", "--editable"))
    if (line.startswith("-") or " --" in line) and not editable:
        raise BadBot(
            "is an option for pip, and the arena takes none. List the packages themselves: they "
            "come from the arena's own index, and PyTorch comes as a CPU build."
        )
    if editable or _PLACE.search(line):
        raise BadBot(
            "is a URL or a path, and packages come only from the arena's index. Remove the line, "
            "or give a name and a version, as `pip list --format=freeze` does. {0}",
            how_to_bundle(),
        )
    try:
        requirement = Requirement(line.replace("===", "==")) if len(line) <= _LINE_LIMIT else None
    except (InvalidRequirement, RecursionError):
        requirement = None
    if not requirement or not _PLAIN_MARKER.fullmatch(str(requirement.marker or "")):
        raise BadBot("is not a requirement. Write one package a line, such as numpy==2.1.3.")
    return requirement


def how_to_bundle() -> str:
    return msg(
        "To bundle a package instead, run `pip install --target . PACKAGE` in the bot's folder, "
        "on Linux and with the runtime's version of Python (see `arena runtime list`)."
    )
