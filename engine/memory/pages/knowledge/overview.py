"""Everything that the knowledge base holds, for the screen and the command line."""

from dataclasses import dataclass

from engine.memory.pages.knowledge.catalogue import Catalogue
from engine.memory.pages.knowledge.dossiers import Dossier, DossierReader
from engine.workspace.workspace import Workspace
from vault.claims import Conflict, is_flagged


@dataclass(frozen=True, slots=True)
class Dispute:
    name: str
    path: str
    conflict: Conflict | None  # none, for a callout whose claims no longer conflict or never did


def entities(workspace: Workspace, catalogue: Catalogue) -> list[Dossier]:
    """The most salient first. Merged pages are one entity, under the longest of their titles."""
    reader = DossierReader(workspace)
    heads = {
        max(catalogue.group(card), key=lambda each: (len(each.title), each.path))
        for card in catalogue.cards
    }
    found = (reader.dossier(catalogue, card) for card in heads)
    return sorted(found, key=lambda each: (-each.salience, each.name.casefold(), each.path))


def disputes(dossiers: list[Dossier]) -> list[Dispute]:
    found = []
    for dossier in dossiers:
        conflicts = dossier.conflicts
        found += [Dispute(dossier.name, dossier.path, each) for each in conflicts]
        flagged = (page for page in dossier.pages if not conflicts and is_flagged(page.note))
        found += [Dispute(page.title, page.note.path, None) for page in flagged]
    return found
