"""Recall: how fast at 10,000 notes, and how often right on LoCoMo.

    python -m tests.benchmarks recall
    python -m tests.benchmarks.recall FOLDER [MODEL]

FOLDER holds `vault/NAME/*.md` and `questions.jsonl`, with `vault`, `question` and `gold` in each
line. MODEL is a value of the setting `embeddings`.
"""

import json
import os
import random
import sys
import time
import zlib
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

from engine.memory import semantic
from engine.memory.recall import recall
from engine.memory.search import search
from engine.workspace.workspace import open_workspace
from tests.benchmarks.index import SMALL, generated
from tests.support.harness import cli, json_lines

QUESTIONS = 300
ABLATIONS = {
    "whole notes": ("ranking.NOTE_WEIGHT", 0),
    "passages": ("ranking.PASSAGE_WEIGHT", 0),
    "stop words": ("words.STOP_WORDS", ()),
    "irregular forms": ("words.FORMS", {}),
    "word pairs": ("ranking.PAIR_WEIGHT", 0),
    "dates": ("ranking.DATE_BOOST", 0),
}


def measure(folder, server):
    workspace = open_workspace(generated(folder / "vault", SMALL))
    workspace.index.refresh()
    for how, model in (("words", semantic.OFF), ("vectors", semantic.DEFAULT_MODEL)):
        with patch.dict(os.environ, LIFEOS_EMBEDDINGS=model, XDG_DATA_HOME=str(folder / "data")):
            if semantic.missing_model(workspace):
                semantic.download(model)
                # Embedding the notes would take an hour, and searching takes as long either way.
                with patch("engine.memory.embedder.Onnx.__call__", random_vector):
                    semantic.embed(workspace, lambda *_: None)
            times = latencies(workspace)
        basis = f"median {median(times):.1f} ms"
        yield f"{SMALL:,} notes: recall by {how}, p95 in ms", quantiles(times, n=20)[-1], 30, basis


def random_vector(_, text):
    vector = np.random.default_rng(zlib.crc32(text.encode())).normal(size=384)
    return (vector / np.linalg.norm(vector)).astype(np.float32)


def latencies(workspace, clock=time.perf_counter):
    """Each question is 4 to 12 running words of some note, so most hold very common ones."""
    chance, times = random.Random(0), []
    for hit in chance.sample(workspace.index.recent(SMALL), QUESTIONS):
        words = workspace.tree.note(hit.path).body.split()[4:54]
        start = chance.randrange(len(words) - 12)
        question = " ".join(words[start : start + chance.randint(4, 12)])
        began = clock()
        assert recall(workspace, question, catch_up=False)
        times.append((clock() - began) * 1000)
    return times


def locomo(data, model):
    asked = {}
    for line in (data / "questions.jsonl").read_text(encoding="utf-8").splitlines():
        question = json.loads(line)
        asked.setdefault(data / "vault" / question["vault"], []).append(question)

    def report(what, answer):
        hits = [
            [path in question["gold"] for path in paths]
            for vault, questions in asked.items()
            for question, paths in zip(
                questions, answer(vault, [each["question"] for each in questions]), strict=True
            )
        ]
        rates = (f"hit@{k} {sum(any(it[:k]) for it in hits) / len(hits):.1%}" for k in (1, 3, 5))
        print(f"{what:32}", *rates, f"of {len(hits)}", sep="  ", flush=True)

    for embeddings in dict.fromkeys(["none", model]):
        os.environ["LIFEOS_EMBEDDINGS"] = embeddings
        report(f"embeddings: {embeddings}"[:32], through_the_command)
        report("  as recalled, at most three", in_process(lambda *it: recall(*it, catch_up=False)))
        for stage, (name, value) in ABLATIONS.items():
            with patch(f"vault.index.{name}", value):
                report(f"  without {stage}", in_process(lambda *it: search(*it, 5)))


def through_the_command(vault, questions):
    cli("--vault", vault, "index").check_returncode()
    done = cli("--vault", vault, "search", "-", "--limit", 5, input="\n".join(questions))
    return [[result["path"] for result in results] for results in json_lines(done)]


def in_process(find):
    def answer(vault, questions):
        workspace = open_workspace(vault)
        return [[each.path for each in find(workspace, question)] for question in questions]

    return answer


if __name__ == "__main__":
    with TemporaryDirectory() as home:
        for kind in ("CONFIG", "STATE", "CACHE", "DATA"):
            os.environ[f"XDG_{kind}_HOME"] = f"{home}/{kind}"
        locomo(Path(sys.argv[1]).resolve(), [*sys.argv[2:], "none"][0])
