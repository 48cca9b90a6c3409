"""What a run is asked to do. Its JSON is the first line of the run's journal."""

from collections.abc import Callable, Iterable
from sys import intern
from typing import ClassVar, Protocol, Self, TypeVar

from msgspec import Struct
from msgspec.structs import force_setattr, replace

from engine.workspace.tagged import TaggedFamily
from engine.workspace.text import one_line, paragraphs


class Turn(Struct, frozen=True):
    said: str
    answered: str
    sources: tuple[str, ...] = ()  # the notes that the answer drew on
    locality: str = ""
    at: float = 0
    run: str = ""
    files: tuple[str, ...] = ()  # that were attached to it
    proposals: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        # Each later run of a conversation repeats this turn, and a console holds them all.
        for name in ("said", "answered"):
            force_setattr(self, name, intern(getattr(self, name)))


class CarriedHandoff(Struct, frozen=True):
    """A handoff, as its own conversation goes on from it."""

    text: str
    sources: tuple[str, ...] = ()
    locality: str = ""
    run: str = ""  # that wrote it


class Request(Struct, frozen=True, tag_field="type"):
    """Each kind of run has a subclass, with a tag of its own."""

    in_own_words: ClassVar[bool] = False  # it is something that was said, and takes a model

    @property
    def title(self) -> str:
        raise NotImplementedError

    @property
    def typed(self) -> tuple[str, ...]:
        """Each text that was typed for it, the message first."""
        return ()

    @property
    def earlier_turns(self) -> tuple[Turn, ...]:
        return ()

    def in_project(self, find: Callable[[str | None, str], str | None]) -> Self:
        """`find` gives a project's id, from the one named and the words said."""
        return self

    @property
    def words(self) -> str:
        """As a conversation shows it."""
        return self.title

    @property
    def is_own(self) -> bool:
        """Whether the owner wrote it, so that it may be learned from."""
        return False

    @property
    def is_unasked(self) -> bool:
        """Whether the program started it by itself."""
        return False

    @property
    def is_sample(self) -> bool:
        return False

    @property
    def project_id(self) -> str | None:
        return None


class _Requested(Protocol):
    @property
    def request(self) -> Request: ...


R = TypeVar("R", bound=Request)
H = TypeVar("H", bound=_Requested)


def of_type(shape: type[R], runs: Iterable[H]) -> list[tuple[H, R]]:
    """How a feature finds its own among runs, or their first lines: each with its request."""
    return [(it, it.request) for it in runs if isinstance(it.request, shape)]


REQUESTS = TaggedFamily(
    Request,
    {
        "engine.cabinet.kinds": "ask what-if strategist research anchor-checks",
        "engine.memory.kinds": "skill learn-skill summary handoff coding",
        "engine.upkeep.kinds": "upkeep inbox close review",
        "engine.convoys.kinds": "goal task room",
    },
)


class UserRequest(Request, frozen=True, kw_only=True):
    """A request in the user's own words, which takes a model."""

    in_own_words: ClassVar[bool] = True
    text: str

    @property
    def title(self) -> str:
        return one_line(self.text, 80)

    @property
    def typed(self) -> tuple[str, ...]:
        return (self.text,)

    @property
    def words(self) -> str:
        return self.text

    @property
    def is_own(self) -> bool:
        return True


class Ask(UserRequest, frozen=True, kw_only=True, tag="ask"):
    """A message for the cabinet."""

    context: str = ""
    project: str | None = None
    decide: bool = False  # go to a full deliberation without triage
    council: bool = False  # convene the council even if the scores agree
    clarify: bool = False  # somebody is there to answer questions
    sample: bool = False
    history: tuple[Turn, ...] = ()
    quick: bool = False  # an express analysis, whatever triage would say
    options: tuple[str, ...] = ()  # to be compared
    about: str | None = None  # the saved report that it may be asking about
    relayed: bool = False  # a program or a model wrote it, so nothing is learned about the user
    pasted: bool = False  # some of it was, and may be anybody's words
    handoff: CarriedHandoff | None = None  # what stands for the turns before `history`
    left_out: int = 0  # turns that are in neither, for want of room
    files: dict[str, str] = {}  # what it may attach from outside the vault, by the path as typed
    replaces: str = ""  # the run of the message that it was edited from, or asks again

    @property
    def words(self) -> str:
        return paragraphs(self.text, " | ".join(self.options), self.context)

    @property
    def typed(self) -> tuple[str, ...]:
        return (self.text, self.context, *self.options)

    @property
    def earlier_turns(self) -> tuple[Turn, ...]:
        return self.history

    def in_project(self, find: Callable[[str | None, str], str | None]) -> Self:
        return replace(self, project=find(self.project, f"{self.text} {self.context}"))

    @property
    def is_own(self) -> bool:
        return not self.relayed

    @property
    def is_sample(self) -> bool:
        return self.sample

    @property
    def project_id(self) -> str | None:
        return self.project
