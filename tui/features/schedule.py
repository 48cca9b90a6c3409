"""The schedule and its alerts."""

import asyncio
from functools import partial

from engine.runs.transcript import Message
from engine.upkeep.scheduling import MINUTES, alerts, installing
from engine.upkeep.scheduling.status import folder, standing, told
from engine.workspace.text import tr
from screens.dialogs.forms import Pick, Secret
from tui.app import Console
from tui.flows import flow


@flow
async def schedule(app: Console) -> None:
    workspace = app.workspace
    if app.is_demo:
        app.decline(tr("The demo's vault is thrown away, so it has no schedule."))
        return
    found = await asyncio.to_thread(standing, workspace, ask_scheduler=True)
    app.tell(
        *(Message("", line) for line in told(workspace, found)),
        *(Message("", each.words, "warning") for each in found.troubles),
    )
    choices = [(tr("Install: due jobs and sync, every {n} minutes", n=MINUTES), "install")]
    if found.scheduler:
        choices = [
            (tr("Run it now"), "run"),
            (tr("Turn alerts off"), "off") if alerts.are_on() else (tr("Turn alerts on"), "on"),
            (tr("Install it again"), "install"),
            (tr("Remove it"), "remove"),
        ]
    match await app.answer_to(Pick(tr("Schedule"), choices)):
        case "install":
            app.change(lambda: " ".join(installing.install(workspace, model=app.launch_model)))
        case "remove":
            app.change(partial(installing.remove, workspace))
        case "run":
            await _run(app)
        case "off":
            app.change(alerts.turn_off)
        case "on":
            lead = tr("It is kept with your keys. A first alert is sent now.")
            asking = Secret(tr("Apprise address"), lead, "ntfys://ntfy.sh/your-topic")
            if address := await app.answer_to(asking):
                app.change(partial(alerts.turn_on, workspace, address))


async def _run(app: Console) -> None:
    """In a process of its own, as the scheduler has it, so that quitting does not stop it."""
    app.say(tr("Running the schedule…"))
    workspace = app.workspace
    process = await asyncio.to_thread(installing.run_now, workspace)
    while process.poll() is None:  # noqa: ASYNC110  a thread that waited would hold up quitting
        await asyncio.sleep(0.2)
    found = await asyncio.to_thread(standing, workspace)
    app.tell(
        *(Message("", line) for line in told(workspace, found)[1:]),
        *(Message("", each.words, "warning") for each in found.troubles),
    )
    if process.returncode and not (found.troubles or found.running):
        app.decline(tr("The run failed. {log} says why.", log=folder(workspace) / "log"))
    app.reread()
