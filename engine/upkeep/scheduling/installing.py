"""Installing and removing the schedule."""

import os
import shlex
import subprocess
import sys
from contextlib import suppress

from engine.agents.providers.unattended import may_spend
from engine.upkeep.jobs.own import accept_checklist
from engine.upkeep.scheduling import MINUTES, Kind
from engine.upkeep.scheduling.probe import check_access
from engine.upkeep.scheduling.schedulers import Launchd, put, scheduler_for, usual_kind
from engine.upkeep.scheduling.status import LAST_RUN, PLAN_FILE, InstalledSchedule, folder
from engine.upkeep.sync.notion.link import KEY, KEY_VARIABLE
from engine.workspace.errors import UserError
from engine.workspace.folders import made_private
from engine.workspace.guards.secrets import mask
from engine.workspace.settings import HOSTED, all_keys, keys_file, load_keys
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace

# A scheduler starts with next to no environment. Without the first of these, what the user sends
# to a gateway of their own would go to the provider instead.
ADDRESSES = (*(it.url_variable for it in HOSTED.values()), "OLLAMA_HOST", "NOTION_BASE_URL")
CARRIED = (
    *ADDRESSES,
    *("PATH", "PYTHONPATH", "LANG", "TZ", "LLAMA_ARG_PORT", "RCLONE_CONFIG"),
    *(f"XDG_{kind}_HOME" for kind in ("CONFIG", "STATE", "CACHE", "DATA")),
)


def install(workspace: Workspace, kind: Kind | None = None, model: str | None = None) -> list[str]:
    """What was done, then any warnings. With no `model`, each run reads it from the settings."""
    workspace.tree.check()
    before, script = PLAN_FILE.find(workspace.state), _script(workspace, model)
    kind = kind or (before.scheduler if before else usual_kind())
    scheduler, is_new = scheduler_for(workspace, kind), not before or before.scheduler != kind
    made_private(scheduler.script.parent)
    if isinstance(scheduler, Launchd):
        check_access(scheduler, workspace.tree.root)
    accept_checklist(workspace)  # whoever keeps one, and then sets a timer, has chosen it
    changed = put(scheduler.script, script)
    if not before:  # first, so that an install which is killed shows as a silence
        LAST_RUN.path(workspace.state).unlink(missing_ok=True)
        PLAN_FILE.write(
            workspace.state,
            InstalledSchedule(scheduler=kind, installed=workspace.now().timestamp()),
        )
    try:
        changed |= scheduler.install()
    except (UserError, OSError):
        if is_new:
            with suppress(UserError):  # the first failure is the one to tell
                scheduler.remove()
        if not before:
            _forget(workspace, kind)
        raise
    if before and is_new:
        scheduler_for(workspace, before.scheduler).remove()
    if not (changed or is_new):
        return [tr("The schedule is installed already."), *_warnings(workspace)]
    PLAN_FILE.write(
        workspace.state, InstalledSchedule(scheduler=kind, installed=workspace.now().timestamp())
    )
    said = tr(
        "Installed. {scheduler} runs due jobs and sync every {n} minutes.",
        scheduler=kind,
        n=MINUTES,
    )
    return [said, *_warnings(workspace)]


def remove(workspace: Workspace) -> str:
    if not (plan := PLAN_FILE.find(workspace.state)):
        return tr("This vault has no schedule.")
    scheduler_for(workspace, plan.scheduler).remove()
    _forget(workspace, plan.scheduler)
    return tr("The schedule is removed.")


def run_now(workspace: Workspace) -> "subprocess.Popen[bytes]":
    """Start `schedule run`. It goes on if its caller quits, and the record tells how it went."""
    with (made_private(folder(workspace)) / "log").open("wb") as log:
        return subprocess.Popen(
            _command(workspace, workspace.model),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd="/",
            start_new_session=True,
        )


def _warnings(workspace: Workspace) -> list[str]:
    variables = {name: it.key_variable for name, it in HOSTED.items()} | {KEY: KEY_VARIABLE}
    saved = load_keys()
    found = [
        tr("Scheduled runs do not get {name}. Save the key in {path}.", name=it, path=keys_file())
        for name, it in variables.items()
        if os.environ.get(it) and name not in saved
    ]
    if not may_spend(workspace):
        found.append(tr("A scheduled run asks no paid model without a daily spending cap."))
    return found


def _forget(workspace: Workspace, kind: Kind) -> None:
    scheduler_for(workspace, kind).script.unlink(missing_ok=True)
    PLAN_FILE.path(workspace.state).unlink()


def _command(workspace: Workspace, model: str | None) -> list[str]:
    options = ["--vault", str(workspace.tree.root), *(["--model", model] if model else [])]
    return [sys.executable, "-P", "-m", "tui", *options, "schedule", "run"]


def _script(workspace: Workspace, model: str | None) -> bytes:
    carried = {name: os.environ[name] for name in CARRIED if os.environ.get(name)}
    for name in carried.keys() & ADDRESSES:
        if {"@", "?"} & set(url := carried[name]) or mask(url, all_keys()) != url:
            raise UserError(
                tr("{name} may hold a secret, and a schedule never does.", name=name),
                hint=tr("Unset it, and give the address as `base_url` in the settings."),
            )
    command = shlex.join([*_command(workspace, model), "--by-scheduler"])
    lines = [
        "# Written by `lifeos-tui schedule install`, which also overwrites it.",
        "cd /",
        *(f"export {name}={shlex.quote(value)}" for name, value in carried.items()),
        f"exec {command} </dev/null >{shlex.quote(str(folder(workspace) / 'log'))} 2>&1",
    ]
    return os.fsencode("\n".join(lines) + "\n")
