"""The files that gather entries from many hands: threads, logs, queues and indexes.

Privacy withholds one entry of such a file, and a sync joins what two machines have added to it.
"""

from vault.layouts import Layout
from vault.layouts.base import REPORTS
from vault.own_folder import META
from vault.patterns import lazy

SYNC_LOG = f"{META}/sync-log.md"

_LISTS = lazy(
    r"(?:WORKING|MEMORY|USER|SELF|SOUL|user-patterns)\.md"
    r"|🔮 850-[^/]*/[^/]*\.md"
    rf"|(?:{META}/)?(?:daily/\d{{4}}-\d\d-\d\d[^/]*|wiki/(?:INDEX|log))\.md"
    rf"|{META}/(?:review-queue|sync-log|cards/INDEX|compliance/.*|agents/[^/]*/MEMORY)\.md"
    rf"|{META}/(?:MEMORY|USER|SELF)\.md|{META}/beliefs/[^/]*\.jsonl"
    rf"|{REPORTS}/[\d-]*decision-review\.md"
)


def is_list(layout: Layout, path: str) -> bool:
    shelf, usual = type(layout).shelf, layout.tree.usual(path)  # both as the code names them
    return usual in (shelf.index, shelf.log) or bool(_LISTS.fullmatch(usual))
