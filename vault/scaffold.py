"""The first files of a new Life OS vault."""

from dataclasses import dataclass
from datetime import date

from vault import frontmatter
from vault.notes import Note
from vault.own_folder import META
from vault.records import PATTERNS
from vault.soul import CORE, SOUL
from vault.wording import tr

FOLDERS = (META, "projects", "areas", "inbox", "wiki")
_README = "projects/README.md"


@dataclass(frozen=True, slots=True)
class Owner:
    """What a new vault's owner chose to say. Any of it may be empty."""

    name: str = ""
    about: str = ""
    values: tuple[str, ...] = ()


def starter_notes(owner: Owner, today: date) -> dict[str, str]:
    profile = f"# {owner.name.strip() or tr('About me')}\n\n{owner.about.strip()}"
    values = dict.fromkeys(" ".join(value.split()) for value in owner.values if value.strip())
    return {
        f"{META}/config.md": frontmatter.dump({"storage": {"backends": []}}),
        # Git keeps no empty folder, and without `projects/` a clone would not be Life OS.
        _README: _projects_readme(),
        "USER.md": profile.strip() + "\n",
        SOUL: "\n".join(_stated(value, today) for value in values) or "# SOUL\n",
        PATTERNS: f"# {tr('Patterns')}\n",
    }


def is_boilerplate(note: Note) -> bool:
    """Still as setup wrote it, so that it says nothing of the owner."""
    return note.path == _README and note.body == _projects_readme()


def _projects_readme() -> str:
    folders = tr(
        "One folder per project. `index.md` describes it, and `tasks/` holds one note per task."
    )
    threads = tr("A task whose `status` is `in-progress` or `waiting` shows as an open thread.")
    return f"# {tr('Projects')}\n\n{folders}\n{threads}\n"


def _stated(value: str, today: date) -> str:
    """A value that the owner states outright starts as core."""
    fields = {
        "dimension": value,
        "confidence": CORE,
        "evidence_count": 1,
        "challenges": 0,
        "source": "user",
        "created": today,
        "last_validated": today.replace(),  # a second object, or YAML would write an alias
    }
    return (
        f"{frontmatter.dump(fields)}### What IS\n\n### What SHOULD BE\n{value}\n\n"
        f"### Evidence\n- {today} {tr('stated when this vault was created')}\n"
    )
