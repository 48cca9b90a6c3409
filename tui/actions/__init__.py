"""What keys and commands do. An action is the function of its id, in the module of its topic.

A module is imported when it is first used, so a feature costs the launch nothing.
"""

from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Concatenate, ParamSpec

from engine.status.views.details import complaint
from engine.workspace.errors import EXPLAINED
from tui.app import Console

P = ParamSpec("P")


def flow(
    steps: Callable[Concatenate[Console, P], Awaitable[None]],
) -> Callable[Concatenate[Console, P], None]:
    """For an action that waits on a dialog or a thread, while the console goes on."""

    @wraps(steps)
    def start(app: Console, /, *args: P.args, **kwargs: P.kwargs) -> None:
        async def explained() -> None:
            try:
                await steps(app, *args, **kwargs)
            except EXPLAINED as error:
                app.tell(*complaint(error))

        app.run_worker(explained(), group="flows")

    return start
