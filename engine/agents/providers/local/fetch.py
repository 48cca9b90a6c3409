"""Getting a model into Ollama, from its own library or from Hugging Face."""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import httpx2

from engine.agents.providers.endpoint import is_loopback
from engine.agents.providers.local.machine import find_ollama
from engine.agents.providers.local.server import Server
from engine.workspace.errors import UserError
from engine.workspace.folders import cache_folder, made_private
from engine.workspace.text import one_line, printable, tr

# What is happening, then bytes done and bytes in all. The total is 0 while it is unknown.
Progress = Callable[[str, int, int], None]

MLX_IMPORTS = (0, 34, 1)  # from this version, Ollama no longer converts safetensors to GGUF

_REPOSITORY = re.compile(r"\w[\w-]*/[\w.-]+")
_MODEL_FILES = ("*config.json", "*token*.json", "tokenizer.model", "model*.safetensors*")


def name_in_ollama(name: str) -> str:
    return name.replace("/", "-").lower() if _REPOSITORY.fullmatch(name) else name


def fetch(server: Server, name: str, progress: Progress) -> None:
    """`owner/repository` is imported from Hugging Face. Any other name is pulled by Ollama."""
    if not _REPOSITORY.fullmatch(name):
        _pull(server, name, progress)
        return
    quantization = _quantization(server, name)
    # Kept after a failure, so that the next try does not download it all again.
    folder = made_private(cache_folder() / "downloads" / name_in_ollama(name))
    _download(name, folder / "model", progress)
    progress(tr("Importing into Ollama"), 0, 0)
    _import(server, name_in_ollama(name), folder, quantization)
    shutil.rmtree(folder)


def _quantization(server: Server, repository: str) -> str:
    """Raises, before gigabytes are fetched, if this Ollama could not run what it imported."""
    version = str(server.ask("/api/version").get("version"))
    if tuple(map(int, re.findall(r"\d+", version)[:3])) < MLX_IMPORTS:
        return "q8_0"
    if (sys.platform, platform.machine()) == ("darwin", "arm64"):
        return "int8"
    raise UserError(
        tr(
            "Ollama {version} runs safetensors only with MLX, as on Apple silicon.", version=version
        ),
        hint=tr(
            "Ask for a GGUF of it, such as hf.co/{repository}-GGUF.",
            repository=repository.removesuffix("-GGUF"),
        ),
    )


def _pull(server: Server, name: str, progress: Progress) -> None:
    doing, problem = tr("Downloading {name}", name=name), tr("the download stopped early")
    try:
        with httpx2.stream(
            "POST",
            f"{server.url}/api/pull",
            json={"model": name},
            timeout=httpx2.Timeout(600, connect=5),
            trust_env=not is_loopback(server.url),
        ) as response:
            for update in map(json.loads, filter(None, response.iter_lines())):
                if update.get("status") == "success":
                    return
                problem = update.get("error", problem)
                progress(doing, update.get("completed", 0), update.get("total", 0))
    except (httpx2.HTTPError, ValueError, RecursionError) as error:
        problem = str(error)
    raise UserError(
        tr("Ollama could not fetch {name}: {reason}", name=name, reason=one_line(problem, 300)),
        hint=tr("Check the network, and the name at https://ollama.com/library."),
    )


def _download(repository: str, folder: Path, progress: Progress) -> None:
    from huggingface_hub import hf_hub_download, list_repo_files
    from huggingface_hub.utils import tqdm  # type: ignore[attr-defined]

    class Reporter(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.n += int(n or 0)
            progress(tr("Downloading {name}", name=file), self.n, self.total or 0)

    try:
        files = [
            file
            for file in list_repo_files(repository)
            if "/" not in file and any(fnmatch(file, pattern) for pattern in _MODEL_FILES)
        ]
        if not any(file.endswith(".safetensors") for file in files):
            raise UserError(
                tr("{repository} has no safetensors weights to import.", repository=repository),
                hint=tr(
                    "If it holds GGUF files, ask for hf.co/{repository} instead.",
                    repository=repository,
                ),
            )
        for file in files:
            hf_hub_download(repository, file, local_dir=folder, tqdm_class=Reporter)
    except (httpx2.HTTPError, OSError, ValueError) as error:
        raise UserError(
            tr(
                "{repository} could not be downloaded: {reason}",
                repository=repository,
                reason=one_line(str(error), 200),
            ),
            hint=tr("Check the network and the name. A gated model needs HF_TOKEN."),
        ) from None


def _import(server: Server, name: str, folder: Path, quantization: str) -> None:
    if not (program := find_ollama()):
        raise UserError(
            tr("Importing needs the `ollama` program."), hint=tr("Put it on your PATH.")
        )
    # On one or two cores, a second thread fights the first and is several times slower.
    threads = "PARAMETER num_thread 1\n" if (os.cpu_count() or 1) <= 2 else ""
    (folder / "Modelfile").write_text(f"FROM ./model\n{threads}", encoding="utf-8")
    done = subprocess.run(
        [program, "create", name, "--quantize", quantization],
        cwd=folder,
        env={**os.environ, "OLLAMA_HOST": server.url},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        said = printable(done.stderr.rpartition("Error:")[2])
        raise UserError(
            tr("Ollama could not import {name}: {reason}", name=name, reason=one_line(said, 300)),
            hint=tr(
                "It converts only the architectures that it knows. Try a name from its library."
            ),
        )
