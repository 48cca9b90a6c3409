"""What a run is asked to do. Its JSON is the first line of the run's journal."""

from sys import intern

from msgspec import Struct
from msgspec.structs import force_setattr

from engine.workspace.tagged import TaggedFamily
from engine.workspace.text import one_line, paragraphs


class Turn(Struct, frozen=True):
    said: str
    answered: str
    sources: tuple[str, ...] = ()  # the notes that the answer drew on
    locality: str = ""
    at: float = 0
    run: str = ""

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

    @property
    def title(self) -> str:
        raise NotImplementedError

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

    text: str

    @property
    def title(self) -> str:
        return one_line(self.text, 80)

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

    @property
    def words(self) -> str:
        return paragraphs(self.text, " | ".join(self.options), self.context)

    @property
    def is_own(self) -> bool:
        return not self.relayed

    @property
    def is_sample(self) -> bool:
        return self.sample

    @property
    def project_id(self) -> str | None:
        return self.project
