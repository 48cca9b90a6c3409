"""What is to be sent to a model, in pieces that still know where they came from."""

from dataclasses import dataclass

MAX_ROUNDS = 4
MONEY = "their_money"  # the label of the budget's totals, which are in no note


@dataclass(frozen=True, slots=True)
class Passage:
    """One labelled piece of a brief."""

    label: str
    text: str
    source: str | None = None  # the note it was taken from
    essential: bool = False  # never shortened to fit the model's context
    shared: bool = False  # other requests open with it too, so a provider may cache it
    unchecked: bool = False  # a model wrote it, so a figure in it bears out no claim
    origins: tuple[str, ...] = ()  # the runs whose words it repeats
    image: str = ""  # a data URL, of which `text` is the caption


@dataclass(frozen=True, slots=True)
class Prompt:
    role: str
    instructions: str
    passages: tuple[Passage, ...]
    task: str = ""  # comes last, so that what differs between roles does not spoil the cache
    omitted: tuple[str, ...] = ()  # fields of the reply that there is nothing to put in
    rounds: int = MAX_ROUNDS  # of tools, after which it must answer
