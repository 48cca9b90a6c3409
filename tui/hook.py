"""What Claude Code runs: `python -P -m tui.hook --vault=PATH`, with the event on standard input.

That line is stored in users' settings, so it never changes. It is not a click command, because
recall runs before every prompt, and click with the translations would take a third of its time.
Whatever happens the exit status is 0, and a failure is told in `systemMessage`.
"""

import gc
import json
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

if TYPE_CHECKING:
    from engine.integrations.hooks.reach import ProjectScope
    from engine.workspace.workspace import Workspace

PATIENCE = 5  # seconds
INDEXING = "index"  # an event of our own
HEARD = ("SessionStart", "UserPromptSubmit")  # the user is not shown the others' output


class _OutOfTime(BaseException):
    """Not an Exception, which code that carries on past an unreadable note would swallow."""


class Hook:
    def __init__(self, arguments: list[str]) -> None:
        self._arguments = arguments
        self._options = dict(each.removeprefix("--").partition("=")[::2] for each in arguments)
        self._event, self._context, self._warnings = "", "", list[str]()

    def answer(self, read: Callable[[], bytes]) -> dict[str, object]:
        """`read` gives the event's JSON."""
        try:
            given = {"hook_event_name": INDEXING} if INDEXING in self._options else _parsed(read())
            self._event = given["hook_event_name"]
            self._handle(given)
        except (Exception, _OutOfTime) as error:
            self._failed(error)
        answer: dict[str, object] = {}
        if self._context:
            said = {"hookEventName": self._event, "additionalContext": self._context}
            answer["hookSpecificOutput"] = said
        if self._warnings:
            answer["systemMessage"] = "\n".join(f"lifeos-tui: {each}" for each in self._warnings)
        return answer

    def _handle(self, given: dict[str, Any]) -> None:
        from engine.integrations.hooks import failures, recall
        from engine.integrations.hooks.reach import ProjectScope
        from engine.integrations.hooks.recall import caught_up, recalled
        from engine.workspace.guards import denylist
        from engine.workspace.workspace import open_workspace

        if self._event in HEARD:
            denylist.keep()
            self._warnings += failures.take()
        vault, model, theme, locality = map(self._option, ("vault", "model", "theme", "locality"))
        workspace = open_workspace(Path(vault) if vault else None, model, theme, locality=locality)
        # The agent changes its directory as it works.
        folder = Path(os.environ.get("CLAUDE_PROJECT_DIR") or given.get("cwd") or Path.cwd())
        session = given.get("session_id", "")
        reach = ProjectScope.of(workspace, folder, whole_vault="whole-vault" in self._options)
        if self._event == "UserPromptSubmit":
            is_fresh = caught_up(workspace)
            self._context = recalled(workspace, session, given["prompt"], reach)
            if not is_fresh:
                self._index_apart()
        elif self._event == "SessionStart":
            recall.forget(session)
            self._begin(workspace, reach)
        elif self._event in ("PreCompact", "SessionEnd"):
            from engine.cabinet.runner import Runner
            from engine.integrations.hooks.session import drop_the_agents_server, hand_over

            transcript = Path(given.get("transcript_path") or "").expanduser()
            drop_the_agents_server(workspace)
            hand_over(Runner(workspace), session, transcript, folder)
            if self._event == "SessionEnd":
                recall.forget(session)
        elif self._event == INDEXING:
            signal.alarm(0)  # nobody is waiting
            workspace.index.refresh()

    def _begin(self, workspace: "Workspace", reach: "ProjectScope") -> None:
        from engine.integrations.hooks.recall import caught_up
        from engine.integrations.hooks.session import opening, unlogged
        from engine.workspace.theming import use

        if not caught_up(workspace):
            self._index_apart()
        self._context = opening(workspace, reach, self._failed)
        use(workspace.theme)
        self._warnings += unlogged(workspace)

    def _option(self, name: str) -> str | None:
        return self._options.get(name) or os.environ.get(f"LIFEOS_{name.upper()}") or None

    def _index_apart(self) -> None:
        """With none of our descriptors, or Claude Code would wait for it to close them."""
        from subprocess import DEVNULL, Popen

        command = [sys.executable, "-P", "-m", "tui.hook", *self._arguments, f"--{INDEXING}"]
        Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)

    def _failed(self, error: BaseException) -> None:
        from engine.integrations.hooks import failures
        from engine.workspace.errors import EXPLAINED, explain
        from engine.workspace.text import tr
        from tui.language import choose_language

        choose_language(self._option("theme"))
        if isinstance(error, _OutOfTime):
            words = tr("The hook gave up after {n} seconds.", n=PATIENCE)
        elif isinstance(error, EXPLAINED):
            words = " ".join(explain(error))
        else:
            words = tr("The hook failed with {error}.", error=repr(error)[:200])
        self._warnings.append(words)
        if self._event not in HEARD:
            with suppress(OSError):
                failures.keep(self._event or "?", words)


def _parsed(data: bytes) -> dict[str, Any]:
    return dict(json.loads(data.decode("utf-8-sig", errors="replace")))


def _give_up(*_: object) -> NoReturn:
    raise _OutOfTime


def main() -> NoReturn:
    gc.disable()
    signal.signal(signal.SIGALRM, _give_up)
    signal.alarm(PATIENCE)
    try:
        if answer := Hook(sys.argv[1:]).answer(sys.stdin.buffer.read):
            print(json.dumps(answer), flush=True)
    except BaseException as error:  # our own modules do not load, so nothing can be translated
        print(json.dumps({"systemMessage": f"lifeos-tui: {error!r}"}), flush=True)
    finally:
        os._exit(0)  # taking the interpreter down tidily would add 20 ms


if __name__ == "__main__":
    main()
