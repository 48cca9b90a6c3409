"""Whether the scans' time is linear, and how often they fire on real notes.

python -m tests.benchmarks scanning
python -m tests.benchmarks.scanning FOLDER…
"""

import sys
import time
from collections import Counter
from pathlib import Path

from engine.workspace.guards.inbound import hits
from engine.workspace.guards.outbound import scan

MB = 1_000_000
BUDGET = 12  # 10 MB, as a multiple of 1 MB

# Each is repeated to fill the size. All but the first begin a pattern that never ends, or are
# nothing but findings.
INPUTS = {
    "prose": "On 2026-03-02 we paid $40 for flour. See https://example.org/a?b=1, 明日の予定。\n",
    "one letter": "a",
    "one digit": "1",
    "spaces": " ",  # after a label
    "digit groups": "4111 ",
    "key openings": "sk-xox" + "b-eyJ",
    "key block openings": "-----BEGIN A ",
    "labels": "password token key aws ibm_cos_secret sl_api_key ",
    "addresses": "a.@https://a:",
    "hosts": "https://hooks.slack.com/services/T",
    "shell": "$(a `curl '",
    "orders": "ignore all the ",
    "events": "Ann Lee divorce Acme Inc $5 ",
    "phones": "+1 202 555 0100, ",
    "accents": "\u0301\u0316",
    "joiners": "👩\u200d",
}


def rates(folder):
    texts = [each.read_text(errors="replace") for each in Path(folder).rglob("*.md")]
    scans = list(map(scan, texts))
    verdicts = Counter(each.verdict for each in scans)
    categories = Counter(category for each in scans for category in each.categories)
    refused = sum(bool(hits(text)) for text in texts)
    print(
        f"{Path(folder).name}: {len(texts)} notes, {verdicts['block']} blocked, "
        f"{verdicts['warn']} warned ({verdicts['warn'] / max(1, len(texts)):.1%}), "
        f"{verdicts['info']} logged, {refused} refused inbound {dict(categories)}"
    )
    return bool(texts) and not verdicts["block"]


def seconds(unit, size):
    text = unit * (size // len(unit.encode())) if unit.strip() else "cloud_key" + unit * size
    start = time.process_time()
    scan(text)
    hits(text)
    return time.process_time() - start


def measure(folder, server):
    seconds(INPUTS["prose"], 1000)  # the libraries load on first use
    for name, unit in INPUTS.items():
        before, large, after = (seconds(unit, size) for size in (MB, 10 * MB, MB))
        small = (before + after) / 2
        yield f"scanning {name}: 10 MB / 1 MB", large / small, BUDGET, f"1 MB in {small:.2f} s"


if __name__ == "__main__":
    sys.exit(not all([*map(rates, sys.argv[1:])]))
