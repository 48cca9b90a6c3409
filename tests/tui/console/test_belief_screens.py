import json
import shutil

import pytest
from click.testing import CliRunner

from engine.workspace.workspace import open_workspace
from tests import STORED_FORMATS
from tests.support.reflecting import say
from tui.cli import lifeos

STORED = STORED_FORMATS / "beliefs-1"


@pytest.fixture
def workspace(tmp_path):
    workspace = open_workspace(shutil.copytree(STORED / "vault", tmp_path / "stored"))
    shutil.copytree(STORED / "state", workspace.state)
    say(workspace, "I like [bold]rye[/] bread.")
    return workspace


async def test_a_belief_is_dropped_a_fact_confirmed_and_an_amendment_rolled_back(
    console, workspace
):
    async with console(workspace=workspace) as ui:
        await ui.send("/beliefs")
        await ui.sees("1 belief, 1 fact staged", "Every turn is told this.", "[bold]rye[/]")
        await ui.press("n")
        await ui.sees("0 beliefs", "Unless you repeat")
        await ui.press("y")
        await ui.sees("confirmed 1.00")
        await ui.press("escape")
        await ui.send("/amendments")
        await ui.sees("USER.md, applied")
        await ui.press("u")
        await ui.sees("Rolled back.")
    assert workspace.tree.read("USER.md") == b"# User\n"


def test_the_commands_do_the_same(workspace):
    def run(*arguments):
        arguments = ["--vault", str(workspace.tree.root), *arguments]
        return CliRunner().invoke(lifeos, arguments, catch_exceptions=False).stdout

    belief, fact = json.loads(run("beliefs", "list", "--json"))
    assert (belief["in_prompt"], fact["promotion_target"]) == (True, "USER.md")
    run("beliefs", "drop", belief["id"])
    run("beliefs", "confirm", fact["id"])
    assert "night train" not in run("beliefs", "list")
    assert "will propose it for USER.md" in run("beliefs", "show", fact["id"])

    (amendment,) = json.loads(run("amendments", "list", "--json"))
    assert amendment["can_roll_back"]
    assert "+- Prefers" in run("amendments", "show", amendment["id"])
    run("amendments", "rollback", amendment["id"])
    assert "rolled_back" in run("amendments", "list")
