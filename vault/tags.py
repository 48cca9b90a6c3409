"""A note's tags, from its frontmatter and its text."""

from vault.comments import visible, without_code
from vault.fields import as_word, caseless
from vault.notes import Note
from vault.patterns import lazy

_TAG = lazy(r"#(?<!\S#)([^\s!@#$%^&*(),.?\":;'`{}|<>\[\]\\\0，。、]+)")


def tags_in(text: str) -> list[str]:
    """As in Obsidian, figures alone make none."""
    if not _TAG.search(text):
        return []
    found = _TAG.findall(without_code(visible(text)))
    return [caseless(tag) for tag in found if not tag.isdigit()]


def tags_of(note: Note) -> list[str]:
    listed = caseless(" ".join(note.fields.items("tags", "tag"))).replace("#", " ").split()
    return list(dict.fromkeys(listed + tags_in(note.body)))


def has_tag(tags: list[str], wanted: str) -> bool:
    """`home` finds `home/garden` too."""
    return any(f"{tag}/".startswith(f"{wanted}/") for tag in tags)


def is_project(note: Note, tags: list[str]) -> bool:
    """By its own word. A tag such as `project/shed` is on the notes about one."""
    kinds = note.fields.items("type") + note.fields.items("categories", "category")
    listed = {"project", "projects"} & {*tags} and note.fields.items("tags", "tag")
    names = (as_word(it.strip("[]#").partition("|")[0].rpartition("/")[2]) for it in kinds)
    return not {"project", "projects"}.isdisjoint([*names, *map(as_word, listed or ())])
