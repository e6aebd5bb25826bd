"""A runtime: the read-only interpreter and packages that a bot is started with."""

import os
from dataclasses import dataclass
from pathlib import Path

BOT, PACKAGES, RUNTIME, KIT, SCRATCH = "/bot", "/packages", "/runtime", "/kit", "/tmp"
CPU_LAYOUT = "/sys/devices/system/cpu"
"""Where things are inside the sandbox."""

_SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
_AS_IN_C = ["ADDRESS", "COLLATE", "IDENTIFICATION", "MEASUREMENT", "MESSAGES", "MONETARY"]
_AS_IN_C += ["NAME", "NUMERIC", "PAPER", "TELEPHONE", "TIME"]
_FIXED = {
    "ARENA_BOT": "1",
    "LANG": "C.UTF-8",
    # These act the same in both locales, and each program on the way would load a file for each.
    **{f"LC_{category}": "C" for category in _AS_IN_C},
    "USER": "bot",
    "PYTHONHASHSEED": "0",
    "PYTHONUNBUFFERED": "1",
    "PYTHONDONTWRITEBYTECODE": "1",
    # Time is CPU time, which a pool of spinning threads would only waste.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "ORT_INTRA_OP_NUM_THREADS": "1",
    # Checkpoints load as they did before PyTorch 2.6. A bot can run any code of its own anyway.
    "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "1",
}


def packages_of(folder: Path) -> Path:
    """Where a bot's installed packages are, if it has any: beside its folder, out of its reach."""
    return folder.parent / f"{folder.name}.packages"


@dataclass(frozen=True)
class Runtime:
    """Every runtime also has the host's /usr."""

    name: str
    folder: Path | None = None
    """Its `bin` comes first on the PATH."""
    kit: Path | None = None
    """Set for a Python runtime."""
    mounts: tuple[tuple[Path, Path], ...] = ()
    """Source and place of an interpreter that lives outside /usr, and then of its libraries."""
    hidden: tuple[Path, ...] = ()
    """Folders among those mounts that are no part of the runtime."""
    cpu_layout: Path | None = None
    """All that a bot sees of /sys."""

    def environment(self, folder: Path, scratch: str | None = None) -> dict[str, str]:
        """A bot's whole environment: in the sandbox, or outside it when given a scratch folder."""
        if scratch is None:
            bot, runtime, kit, home, path = BOT, RUNTIME, KIT, SCRATCH, _SYSTEM_PATH
        else:
            bot, runtime, kit, home = str(folder), str(self.folder), str(self.kit), scratch
            path = os.environ.get("PATH", _SYSTEM_PATH)
        env = {**_FIXED, "HOME": home, "TMPDIR": home, "PATH": path}
        if self.folder:
            env["PATH"] = f"{runtime}/bin:{path}"
            env["NODE_PATH"] = f"{runtime}/node_modules"
        if self.kit:
            env["PYTHONPATH"] = f"{bot}:{kit}"
            if (packages := packages_of(folder)).is_dir():
                env["PYTHONPATH"] += f":{PACKAGES if scratch is None else packages}"
        return env
