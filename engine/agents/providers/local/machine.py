"""What suits this machine: a model, a number of slots, and a way to install Ollama."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from engine.workspace.errors import UserError
from engine.workspace.folders import data_folder
from engine.workspace.text import tr

GB = 10**9
SOUND_JUDGEMENT = 3.5  # billions of parameters. One of 3.1 passed over most facts that it was shown


@dataclass(frozen=True, slots=True)
class Fit:
    memory: int  # GB needed
    model: str
    download: float  # GB
    slots: int
    context: int


# Qwen3 is openly licensed, multilingual and keeps to a schema. The instruct builds answer without
# thinking first. Each slot holds its own context in memory, at up to 1.3 GB for 8,192 tokens.
_FITS = (
    Fit(46, "qwen3:30b-instruct", 19, slots=6, context=16_384),
    Fit(30, "qwen3:14b", 9.3, slots=6, context=8192),
    Fit(20, "qwen3:8b", 5.2, slots=6, context=8192),
    Fit(14, "qwen3:4b-instruct", 2.5, slots=6, context=6144),
    Fit(0, "qwen3:4b-instruct", 2.5, slots=2, context=6144),
)


def best_fit() -> Fit:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return next(fit for fit in _FITS if memory >= fit.memory * GB)


def size_warning(size: str) -> str | None:
    """A caution for a model whose name or stated size, such as `134.52M`, shows it is small."""
    found = re.search(r"(?<![\w.])(\d+(?:\.\d+)?)([mb])(?![a-z])", size, re.IGNORECASE)
    if found and float(found[1]) / (1000 if found[2] in "mM" else 1) < SOUND_JUDGEMENT:
        return tr(
            "This model has {size} parameters. One of 3B or less judges poorly: "
            "use it to see how things work, not to decide anything.",
            size=found[0].upper(),
        )
    return None


def find_ollama() -> str | None:
    return shutil.which("ollama") or shutil.which("ollama", path=_own_prefix() / "bin")


def install_command() -> list[str] | None:
    """How the package manager at hand installs Ollama. Debian and Ubuntu do not package it."""
    # `-n`: sudo must fail rather than ask for a password on a screen that the console owns.
    root = [] if os.geteuid() == 0 else ["sudo", "-n"]
    build = (
        "ollama=*=cpu*" if sys.platform == "linux" and not shutil.which("nvidia-smi") else "ollama"
    )
    conda = ["create", "-y", "-p", str(_own_prefix()), "--override-channels", "-c", "conda-forge"]
    candidates = {
        "brew": ["brew", "install", "ollama"],
        **{name: [name, *conda, build] for name in ("micromamba", "mamba", "conda")},
        "pacman": [*root, "pacman", "-S", "--noconfirm", "ollama"],
        "dnf": [*root, "dnf", "install", "-y", "ollama"],
        "zypper": [*root, "zypper", "install", "-y", "ollama"],
        "snap": [*root, "snap", "install", "ollama"],
    }
    return next((command for name, command in candidates.items() if shutil.which(name)), None)


def install(command: list[str]) -> None:
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
    )
    if done.returncode or not find_ollama():
        said = (done.stderr.strip() or done.stdout.strip() or tr("no message")).splitlines()[-1]
        by_hand = shlex.join(word for word in command if word != "-n")
        raise UserError(
            tr("Ollama was not installed: {reason}", reason=said),
            hint=tr(
                "Run `{command}` in a terminal, or see https://ollama.com/download.",
                command=by_hand,
            ),
        )


def _own_prefix() -> Path:
    return data_folder() / "ollama"
