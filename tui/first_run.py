"""The console's way through setup."""

import asyncio
import dataclasses
import re
import shlex
from functools import partial

from msgspec.structs import replace

from engine.agents.providers.endpoint import LOCAL
from engine.agents.providers.local.machine import install
from engine.cabinet.chat.mentions import paths_beginning
from engine.status.setup import local, models, vaults
from engine.status.setup.models import ModelChoice
from engine.upkeep.sync.sharing import keep_private
from engine.workspace.errors import EXPLAINED, UserError, explain
from engine.workspace.settings import load_settings, save_settings
from engine.workspace.text import later, paragraphs, tr
from engine.workspace.theming import all_themes
from engine.workspace.withheld import withheld
from engine.workspace.workspace import Workspace, open_workspace
from screens.dialogs.base import Confirm, ProgressDialog
from screens.dialogs.forms import Pick
from screens.dialogs.setup import Answers, OwnerQuestions, PrivateNotes, SetupScreen
from tui.app import Console


async def set_up(
    app: Console, current: Workspace | None, model: str | None
) -> tuple[Workspace, str | None] | None:
    """The chosen workspace, and any caution about its model. None if the user backed out.

    `model` is the one from the command line. It is used if the user chooses none.
    """
    settings = load_settings()
    # What is in use comes first, or Enter could trade a local model for a hosted one.
    in_use = replace(settings, model=(current and current.model) or settings.model)
    sources, themes = partial(models.sources, in_use), all_themes()
    themes.setdefault(app.look.id, app.look)  # its file may have gone since it was chosen
    likeliest = sources()[0]
    first = ModelChoice(likeliest.provider, likeliest.model, likeliest.url or "")
    folder = str(current.tree.root) if current else vaults.SUGGESTED_VAULT
    answers, error = Answers(folder, app.look.id, first), ""
    while chosen := await app.answer_to(
        SetupScreen(answers, themes, sources, vaults.describe, _folders, error)
    ):
        try:
            if chosen.model.provider not in (models.NONE, LOCAL) and not chosen.model.model:
                chosen = await _with_a_model(app, chosen)
            return await _apply(app, chosen, current, model)
        except EXPLAINED as problem:
            answers, error = chosen, " ".join(explain(problem))
    return None


def _folders(typed: str) -> list[str]:
    return [each for each in paths_beginning(typed) if each.endswith("/")]


async def _with_a_model(app: Console, answers: Answers) -> Answers:
    names = await asyncio.to_thread(models.on_offer, answers.model)
    name = await app.answer_to(Pick(later("Model"), [(it, it) for it in names]))
    return dataclasses.replace(answers, model=dataclasses.replace(answers.model, model=name or ""))


async def _apply(
    app: Console, answers: Answers, current: Workspace | None, model: str | None
) -> tuple[Workspace, str | None]:
    folder, choice, warning = vaults.folder_named(answers.vault), answers.model, None
    is_new = vaults.is_new(folder)
    models.check_choice(choice)
    if is_new:
        owner = await app.answer_to(OwnerQuestions())
        vaults.create_vault(folder, owner or vaults.Owner())
    else:
        await _ask_what_is_private(app, open_workspace(folder))
    if choice.provider == LOCAL:
        warning = await _local_model(app, choice.model)
    else:
        models.save_choice(choice, load_settings())
    # Picking a model for a vault opened with --vault must not also make that vault the default.
    default = load_settings().vault if current and current.tree.root == folder else None
    save_settings(vault=default or str(folder), theme=answers.theme)
    workspace = open_workspace(folder, model if choice.provider == models.NONE else None)
    return workspace.within(current.locality) if current else workspace, warning


async def _ask_what_is_private(app: Console, workspace: Workspace) -> None:
    """Until the user adds nothing more, so that they see what each answer has hidden."""
    typed, fault = "", ""
    while True:
        found = await asyncio.to_thread(withheld, workspace)
        more = tr("Name more folders or notes, with commas between. Enter alone goes on.")
        lead = paragraphs(found.words, fault or more)
        asking = PrivateNotes(lead, typed if fault else "")
        if (answer := await app.answer_to(asking)) is None:
            raise UserError(tr("Nothing more was saved."), hint=tr("Enter goes on."))
        if not (typed := answer):
            return
        try:
            globs = [each.strip() for each in re.split("[,，、]", typed) if each.strip()]
            await asyncio.to_thread(keep_private, workspace, globs)
            fault = ""
        except EXPLAINED as error:
            fault = " ".join(explain(error))


async def _local_model(app: Console, name: str) -> str | None:
    if command := await asyncio.to_thread(local.missing_ollama):
        question = paragraphs(
            tr("Ollama runs the model, and is not installed. Run this?"), shlex.join(command)
        )
        if not await app.answer_to(
            Confirm(later("Install Ollama"), question, yes=later("yes, install"))
        ):
            raise UserError(
                tr("Ollama was not installed."), hint=tr("Choose another model, or try again.")
            )

    dialog, loop = ProgressDialog(later("Local model")), asyncio.get_running_loop()

    def progress(doing: str, done: int, total: int) -> None:
        if dialog.abandoned or not app.is_running:
            raise UserError(tr("The download was stopped."), hint=tr("Start again to continue it."))
        loop.call_soon_threadsafe(app.call_later, dialog.show, doing, done, total)

    await app.push_screen(dialog)
    try:
        if command:
            progress(tr("Installing Ollama"), 0, 0)
            await asyncio.to_thread(install, command)
        return (await asyncio.to_thread(local.set_up, name, progress)).warning
    finally:
        if dialog.is_active:
            app.pop_screen()
