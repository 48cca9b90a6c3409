import os
import random
import shutil
import unicodedata

import pytest

from engine.memory.search import search
from engine.workspace.workspace import open_workspace
from tests.support.harness import contents, note, write
from vault.errors import VaultError
from vault.index.filters import Filters
from vault.links import links_in
from vault.notes import parse_note

NOTES = {
    "running.md": note("I ran by the café, then kept running home.", aliases="[Jogging]"),
    "zh.md": "今年考虑辞职创业，学Python编程。",
    "ja.md": "転職を考える。ｺｰﾋｰが好き。",
    "ko.md": "회사를 그만두다",
    "colon.md": "---\ntitle: a: b\n---\nmarzipan",
    "latin.md": "Crème and custard".encode("latin-1"),
    "code.md": "C++ and node.js, NEAR the AND gate",
    "gone.md": note("marzipan", _deleted="true"),
    ".trash/old.md": "marzipan",
    "picture.png": b"marzipan",
}


def settle(root):
    for path in root.rglob("*"):
        os.utime(path, (1, 1))


@pytest.fixture
def workspace(tmp_path):
    write(tmp_path / "v", NOTES)
    settle(tmp_path / "v")
    workspace = open_workspace(tmp_path / "v")
    workspace.index.refresh()
    return workspace


def found(workspace, query, **options):
    return [hit.path for hit in workspace.index.search(Filters(query), 10, **options)]


@pytest.mark.parametrize(
    ("query", "path"),
    [
        ("runs", "running.md"),
        ("CAFE", "running.md"),
        ("jogging", "running.md"),
        ("“kept running”", "running.md"),
        ("where did I keep running to?", "running.md"),
        ("辞职", "zh.md"),
        ("业", "zh.md"),
        ("考虑辞职", "zh.md"),
        ("python编程", "zh.md"),
        ("我应该辞职吗", "zh.md"),
        ("転職", "ja.md"),
        ("コーヒー", "ja.md"),
        ("회사", "ko.md"),
        ("marzipan", "colon.md"),
        ("custard", "latin.md"),
        ("node.js", "code.md"),
        ("NEAR( AND", "code.md"),
    ],
)
def test_a_note_is_found(workspace, query, path):
    assert found(workspace, query) == [path]


def test_a_word_is_found_at_every_letter_as_it_is_typed(workspace):
    for length in range(2, 8):
        assert found(workspace, "running"[:length], typing=True) == ["running.md"]


def test_any_typed_text_is_a_valid_query(workspace):
    chance, before = random.Random(0), (workspace.cache / "index-3.sqlite").stat().st_ino
    pieces = [*"\"'*^:(){}-+,.\\%_\0 \n職ー・゙ั🎉\udc80", "AND", "NOT", "NEAR", "title:", "run"]
    for _ in range(1500):
        query = "".join(chance.choices(pieces, k=chance.randint(0, 6)))
        assert set(found(workspace, query, typing=chance.random() < 0.5)) <= NOTES.keys()
    assert found(workspace, "marzipan " * 100_000) == ["colon.md"]
    assert (workspace.cache / "index-3.sqlite").stat().st_ino == before


def test_a_result_shows_the_match_and_whether_it_is_private(workspace):
    write(
        workspace.tree.root, {"diary.md": note("filler " * 99 + "my secret walks", private="true")}
    )
    workspace.index.refresh()
    (result,) = search(workspace, "walking", 5)
    assert result.snippet.startswith("…filler")
    assert result.snippet.endswith("my secret walks")
    assert result.private


def test_only_what_changed_is_read_and_the_vault_is_never_written(workspace):
    root, index = workspace.tree.root, workspace.index
    assert (index.refresh().read, index.refresh().files) == (0, 9)

    (root / "ko.md").rename(root / "moved.md")
    (root / "swap").write_text(
        "今年考虑搬家创业，学Python编程。"
    )  # the same size, and the same time
    os.utime(root / "swap", (1, 1))
    (root / "swap").replace(root / "zh.md")
    before, done = contents(root), index.refresh()

    assert (done.read, done.removed) == (2, 1)
    assert [found(workspace, word) for word in ("회사", "搬家", "辞职")] == [
        ["moved.md"],
        ["zh.md"],
        [],
    ]
    assert contents(root) == before


def test_a_linked_folder_outside_the_vault_is_named_and_not_read(workspace, tmp_path):
    write(tmp_path, {"elsewhere/a.md": "nougat"})
    (workspace.tree.root / "link").symlink_to(tmp_path / "elsewhere")
    workspace.index.refresh()
    assert found(workspace, "nougat") == []
    assert "outside the vault" in workspace.index.problems()[-1].reason


def test_flawed_notes_are_listed_until_they_are_mended(workspace):
    assert [problem.path for problem in workspace.index.problems()] == ["colon.md", "latin.md"]
    write(workspace.tree.root, {"colon.md": "Mended."})
    workspace.index.refresh()
    assert [problem.path for problem in workspace.index.problems()] == ["latin.md"]


@pytest.mark.parametrize("damage", ["garbage", "truncated", "pages", "empty", "deleted"])
def test_a_damaged_index_rebuilds_itself(workspace, damage):
    file = workspace.cache / "index-3.sqlite"
    data = file.read_bytes()
    spoiled = {
        "garbage": b"x" * 9999,
        "truncated": data[:6000],
        "pages": data[:4096].ljust(len(data), b"\1"),
    }
    file.write_bytes(spoiled.get(damage, b""))
    if damage == "deleted":
        shutil.rmtree(workspace.cache)
    assert found(workspace, "marzipan") == ["colon.md"] or damage in ("empty", "deleted")
    workspace.index.refresh()
    assert found(workspace, "marzipan") == ["colon.md"]


def test_a_stopped_index_keeps_its_work_and_a_missing_vault_does_not_empty_it(
    workspace, monkeypatch
):
    def stop_at_four(done, total):
        if done == 4:
            raise KeyboardInterrupt

    monkeypatch.setattr("vault.index.refresh.REPORT_EVERY", 2)
    with pytest.raises(KeyboardInterrupt):
        workspace.index.refresh(stop_at_four, rebuild=True)
    assert workspace.index.refresh().read == 5

    shutil.rmtree(workspace.tree.root)
    with pytest.raises(VaultError, match="no vault"):
        workspace.index.refresh()
    assert found(workspace, "marzipan") == ["colon.md"]


def test_only_real_links_are_links():
    text = """\
---
up: "[[Parent|p]]"
also: ["[[Listed]]", "not [[whole]]"]
---
[[Plain]] [[Anchored#Part|label]] ![[pic.png|90]] [[#Here]] [md](my%20note.md#top)
`[[code]]` $[[1, 2]]$ \\[\\[escaped]] [web](https://example.org) <me@example.org> [[{{date}}]]
[[Re: a title]] [^1]

[^1]: Footnote

```sh
[[ -z "$X" ]]
```

    [[indented code]]

| a |
|---|
| [[Cell\\|label]] |
"""
    assert [link.target for link in links_in(parse_note("a.md", text.encode()))] == (
        ["Parent", "Listed", "Plain", "Anchored", "pic.png", "my note.md", "Re: a title", "Cell"]
    )


@pytest.mark.parametrize(
    ("target", "destination"),
    [
        ("top", "top.md"),
        ("TWIN", "a/b/twin.md"),
        ("far", "x/far.md"),
        ("y/far", "x/y/far.md"),
        ("./top", "a/top.md"),
        ("../top.md", "top.md"),
        ("/x/far", "x/far.md"),
        ("/far", None),
        ("ar", None),
        ("../../top", None),
        ("v2.4 notes", "v2.4 notes.md"),
        ("pic.png", "x/pic.png"),
        ("pic", None),
        ("Café", unicodedata.normalize("NFD", "café.md")),
        ("nickname", "x/far.md"),
    ],
)
def test_links_resolve_as_in_obsidian(tmp_path, target, destination):
    names = [
        "top.md",
        "a/top.md",
        "a/b/twin.md",
        "z/twin.md",
        "x/y/far.md",
        "v2.4 notes.md",
        "x/pic.png",
    ]
    files = dict.fromkeys([*names, unicodedata.normalize("NFD", "café.md")], "")
    write(
        tmp_path / "v",
        files | {"x/far.md": note(aliases="Nickname"), "a/source.md": f"[[{target}]]"},
    )
    index = open_workspace(tmp_path / "v").index
    index.refresh()

    assert [edge.destination for edge in index.links_from("a/source.md")] == [destination]
    if destination:
        assert [edge.source for edge in index.links_to(destination)] == ["a/source.md"]


def test_every_word_may_be_anywhere_in_a_long_note(workspace):
    write(workspace.tree.root, {"long.md": f"alpha {'filler ' * 9000} omega", "short.md": "alpha"})
    workspace.index.refresh()
    assert found(workspace, "alpha omega") == found(workspace, "filler") == ["long.md"]
