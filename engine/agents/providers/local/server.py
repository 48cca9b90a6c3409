"""Ollama, llama-server and LM Studio: recognising one that runs, and starting Ollama."""

import os
import subprocess
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import urlencode

import httpx2

from engine.agents.providers.endpoint import is_cloud_name, is_loopback, ollama_url
from engine.agents.providers.local.machine import best_fit, find_ollama
from engine.agents.providers.network import options_for
from engine.workspace.errors import UserError
from engine.workspace.folders import made_private, state_folder
from engine.workspace.text import tr

LLAMA_PORT = "8080"
SMALLEST_CONTEXT = 4096  # Ollama's default, assumed when a server does not say
PROBE_TIMEOUT = 3
START_TIMEOUT = 60
LOAD_TIMEOUT = 600


@dataclass(frozen=True, slots=True)
class Server:
    kind: Literal["Ollama", "llama-server", "LM Studio"]
    url: str
    pid: int | None = None  # set if we have just started it
    headers: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)

    def ask(self, path: str, body: object = None, timeout: float = PROBE_TIMEOUT) -> dict[str, Any]:
        return _fetch(self.url + path, self.headers, body, timeout)

    def is_in_the_cloud(self, model: str) -> bool:
        """Ollama passes such a model's requests on, whatever name it has been copied to."""
        listed = (self.ask("/api/tags").get("models") or []) if self.kind == "Ollama" else []
        remote = (it for it in listed if it.get("remote_host") and same_model(it["name"], model))
        return is_cloud_name(model) or any(remote)

    @property
    def request_options(self) -> dict[str, Any]:
        # Thinking would use up a small context before the reply began.
        if self.kind == "Ollama":
            return {"reasoning_effort": "none"}
        return (
            {"chat_template_kwargs": {"enable_thinking": False}}
            if self.kind == "llama-server"
            else {}
        )

    def models(self) -> dict[str, str]:
        """Each model that is ready, with its number of parameters, such as `8.2B`."""
        if self.kind == "Ollama":
            listed = self.ask("/api/tags").get("models") or []
            return {
                each["name"]: each.get("details", {}).get("parameter_size", "") for each in listed
            }
        listed = self.ask("/v1/models").get("data") or []
        sizes = {each["id"]: (each.get("meta") or {}).get("n_params") for each in listed}
        return {name: f"{size / 1e9:.2f}B" if size else "" for name, size in sizes.items()}

    def capacity(self, model: str) -> tuple[int, int]:
        """The context of one request, and how many requests to send at once."""
        if self.kind == "llama-server":
            # One that routes to several models knows a context only by the model, which it loads.
            by_model = f"/props?{urlencode({'model': model})}"
            for path, timeout in (("/props", PROBE_TIMEOUT), (by_model, LOAD_TIMEOUT)):
                props = self.ask(path, timeout=timeout)
                if context := props.get("default_generation_settings", {}).get("n_ctx"):
                    break
            return context or SMALLEST_CONTEXT, props.get("total_slots") or 1
        if self.kind == "LM Studio":  # one that is not loaded yet gets the default
            listed = self.ask("/api/v0/models").get("data") or []
            sizes = (it.get("loaded_context_length") for it in listed if it.get("id") == model)
            return next(sizes, None) or SMALLEST_CONTEXT, 1
        # Ollama tells a model's context only once it is loaded. An empty request loads it.
        self.ask("/api/generate", {"model": model}, timeout=LOAD_TIMEOUT)
        loaded = self.ask("/api/ps").get("models") or []
        contexts = (
            each.get("context_length") for each in loaded if same_model(each["name"], model)
        )
        # It never tells its slots, but it queues what it cannot take.
        return next(contexts, None) or SMALLEST_CONTEXT, best_fit().slots


def same_model(listed: str, wanted: str) -> bool:
    return listed.lower().removesuffix(":latest") == wanted.lower().removesuffix(":latest")


def identify(url: str, headers: Mapping[str, str] = {}) -> Server | None:
    if "version" in _fetch(f"{url}/api/version", headers):
        return Server("Ollama", url, headers=headers)
    if "default_generation_settings" in _fetch(f"{url}/props", headers):
        return Server("llama-server", url, headers=headers)
    if "'max_context_length'" in str(_fetch(f"{url}/api/v0/models", headers)):
        return Server("LM Studio", url, headers=headers)
    return None


def running() -> Server | None:
    """A server at either program's usual address, by that program's own variables."""
    llama_url = f"http://127.0.0.1:{os.environ.get('LLAMA_ARG_PORT', LLAMA_PORT)}"
    return identify(ollama_url()) or identify(llama_url)


def start_ollama() -> Server:
    """Start Ollama on loopback. It outlives us, and frees the model's memory when idle."""
    url, program, fit = ollama_url(), find_ollama(), best_fit()
    if not is_loopback(url):
        raise UserError(
            tr("Ollama does not answer at {url}.", url=url),
            hint=tr("Start it, or unset OLLAMA_HOST."),
        )
    if not program:
        raise UserError(tr("Ollama is not installed."), hint=tr("Run `lifeos-tui models local`."))
    tuning = {
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_NUM_PARALLEL": str(fit.slots),
        "OLLAMA_CONTEXT_LENGTH": str(fit.context),
    }
    log = made_private(state_folder()) / "ollama.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            [program, "serve"],
            env={**tuning, **os.environ, "OLLAMA_HOST": url},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd="/",
            start_new_session=True,
        )
    deadline = time.monotonic() + START_TIMEOUT
    while not identify(url):
        if process.poll() is not None or time.monotonic() > deadline:
            process.kill()
            raise UserError(
                tr("Ollama did not start at {url}.", url=url), hint=tr("Its log is {log}.", log=log)
            )
        time.sleep(0.2)
    return Server("Ollama", url, process.pid)


def _fetch(
    url: str, headers: Mapping[str, str], body: object = None, timeout: float = PROBE_TIMEOUT
) -> dict[str, Any]:
    """A JSON object, or an empty one. If something is really wrong, the model call will name it."""
    try:
        method = "POST" if body else "GET"
        response = httpx2.request(
            method, url, json=body, headers=headers, timeout=timeout, **options_for(url)
        )
        value = response.raise_for_status().json()
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
