"""Checks on what surrounds the vault: its folders, the terminal, ssh and the models' servers."""

import locale
import os
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from engine.agents.providers.endpoint import LOCAL, Endpoint, is_loopback, resolve
from engine.agents.providers.network import options_for
from engine.status.doctor.examined import ExaminedVault
from engine.status.doctor.finding import CheckVerdict, green, red, yellow
from engine.workspace import locations
from engine.workspace.errors import UserError, explain
from engine.workspace.settings import AGENTS, HOSTED, Settings
from engine.workspace.text import term, tr
from engine.workspace.workspace import is_address

COLUMNS, LINES = 80, 24
PROBE_WAIT = 5  # seconds


def vault(patient: ExaminedVault) -> Iterator[CheckVerdict]:
    workspace = patient.workspace
    root, layout = workspace.tree.root, term(workspace.layout.name)
    yield green(tr("{folder} opens in the {layout} layout.", folder=root, layout=layout))
    for folder in (root, workspace.state, workspace.cache):
        nearest = next(each for each in (folder, *folder.parents) if each.exists())
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            said = tr("{folder} cannot be written to.", folder=folder)
            yield red(said, tr("Check the free space and the permissions."))


def terminal() -> Iterator[CheckVerdict]:
    if not (size := _terminal_size()):
        yield green(tr("There is no terminal here. Only the console needs one."))
        return
    kind, faults = os.environ.get("TERM", ""), []
    said = tr(
        "The terminal is {kind}, {columns}x{lines}.",
        kind=kind or "?",
        columns=size.columns,
        lines=size.lines,
    )
    if kind in ("", "dumb"):
        faults.append(red(said, tr("Set TERM, for instance to xterm-256color.")))
    if size.columns < COLUMNS or size.lines < LINES:
        fix = tr("Make it at least {columns}x{lines}.", columns=COLUMNS, lines=LINES)
        faults.append(yellow(said, fix))
    if (encoding := locale.getencoding()).upper().replace("-", "") != "UTF8":
        wrong = tr("The locale's encoding is {encoding}.", encoding=encoding)
        faults.append(yellow(wrong, tr("Set LANG and LC_ALL to a UTF-8 locale, such as C.UTF-8.")))
    yield from faults or [green(said)]


def _terminal_size() -> os.terminal_size | None:
    for descriptor in range(3):
        with suppress(OSError):
            return os.get_terminal_size(descriptor)
    return None


def ssh(patient: ExaminedVault) -> Iterator[CheckVerdict]:
    """No host is tried: one might ask for a password. `--vault NAME doctor` logs in to that one."""
    settings = patient.workspace.settings
    saved = filter(is_address, {*settings.vaults.values(), settings.vault or ""})
    addresses = list(map(locations.address, saved))
    if program := shutil.which("ssh"):
        yield green(tr("ssh is {path}. Remote vaults saved: {n}.", path=program, n=len(addresses)))
    elif addresses:
        yield red(tr("There is no ssh on the PATH."), tr("Install OpenSSH's client."))
    else:
        yield green(tr("There is no ssh here. Only a remote vault needs it."))


def providers(patient: ExaminedVault) -> Iterator[CheckVerdict]:
    workspace = patient.workspace
    models = dict.fromkeys(model for role in AGENTS for model in workspace.models_for(role))
    if not models:
        yield yellow(tr("No model is set."), tr("Choose one with /setup in the console."))
    with ThreadPoolExecutor() as pool:
        yield from pool.map(partial(_model, workspace.settings), models)


def _model(settings: Settings, spec: str) -> CheckVerdict:
    try:
        verdict = _probe(resolve(spec, settings))
    except UserError as error:
        verdict = red(*explain(error))
    return verdict._replace(detail=f"{spec}: {verdict.detail}")


def _probe(endpoint: Endpoint) -> CheckVerdict:
    """It asks for the list of models, which is free and holds nothing of the vault."""
    import httpx2

    url, host = endpoint.base_url + "/v1" * (endpoint.provider == "anthropic"), endpoint.host
    try:
        response = httpx2.get(
            f"{url}/models", headers=endpoint.headers, timeout=PROBE_WAIT, **options_for(url)
        )
    except (httpx2.HTTPError, httpx2.InvalidURL):
        return _silent(endpoint)
    status = response.status_code
    if status == httpx2.codes.UNAUTHORIZED:
        hosted = HOSTED.get(endpoint.provider)
        in_variable = hosted and os.environ.get(hosted.key_variable) and hosted.key_variable
        fix = (
            tr("Correct ${name}.", name=in_variable)
            if in_variable
            else tr("Give another with /setup.")
        )
        return red(tr("{host} refuses the key.", host=host), fix)
    if not response.is_success:
        return yellow(
            tr("{host} answers {status} when asked for its models.", host=host, status=status),
            tr("Some servers and keys give no list. If messages fail too, check the URL and key."),
        )
    return _unfetched(endpoint) or green(tr("{host} answers.", host=host))


def _silent(endpoint: Endpoint) -> CheckVerdict:
    from engine.agents.providers.local.machine import find_ollama

    is_ours = endpoint.provider == LOCAL and not endpoint.settings.base_url
    if is_ours and is_loopback(endpoint.base_url):
        if find_ollama():
            return green(tr("Ollama is not running. The first message starts it."))
        return red(tr("Ollama is not installed."), tr("Run `lifeos-tui models local`."))
    said = tr("{host} does not answer.", host=endpoint.host)
    return red(said, tr("Check the network, the base URL, and that the server is running."))


def _unfetched(endpoint: Endpoint) -> CheckVerdict | None:
    """Only Ollama's list is the whole truth. Hosted ones take aliases that they do not list."""
    from engine.agents.providers.local.server import identify, same_model

    server = endpoint.provider == LOCAL and identify(endpoint.base_url.removesuffix("/v1"))
    if not (server and server.kind == "Ollama"):
        return None
    if any(same_model(each, endpoint.model) for each in server.models()):
        return None
    fix = tr("Run `lifeos-tui models local {model}`.", model=endpoint.model)
    return red(tr("Ollama has not fetched this model."), fix)
