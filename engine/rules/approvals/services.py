"""A call to another service that waits for a yes."""

from msgspec import Struct

from engine.workspace.workspace import Workspace


class CallTool(Struct, frozen=True, tag_field="asks", tag="service-call"):
    text: str  # the arguments in JSON, which is both what is shown and what is sent
    id: str
    service: str
    tool: str
    sources: tuple[str, ...] = ()  # the notes that the model had been shown
    locality: str = ""

    @property
    def destination(self) -> str:
        return f"service:{self.service}/{self.tool}"

    def answer(self, workspace: Workspace, *, yes: bool) -> str:
        from pkgutil import resolve_name

        # By name, because services stand on a higher floor, and the queue is read at launch.
        return str(resolve_name("engine.cabinet.services.consent:answer")(workspace, self, yes=yes))
