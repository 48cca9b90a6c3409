"""What a convoy asks before it acts. A yes changes the convoy, and no note."""

from msgspec import Struct

from engine.workspace.workspace import Workspace


class _Question(Struct, frozen=True, tag_field="asks"):
    text: str  # exactly what is being agreed to

    def answer(self, workspace: Workspace, *, yes: bool) -> str:
        """Safe to repeat. Returns what came of it, in words."""
        from pkgutil import resolve_name

        # By name, because convoys stand on a higher floor, and the queue is read at launch.
        return str(resolve_name("engine.convoys.answers:answer")(workspace, self, yes=yes))


class RunCommand(_Question, frozen=True, tag="command"):
    convoy: int
    task: str


class StartConvoy(_Question, frozen=True, tag="convoy"):
    """`text` is a plan that a model drafted in the run `run`."""

    run: str
    locality: str = ""


Question = RunCommand | StartConvoy
