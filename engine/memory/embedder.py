"""A sentence model in ONNX, run on this machine. Importing this needs the extra `semantic`."""

from pathlib import Path

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from tokenizers import Tokenizer, Truncation

from engine.workspace.text import printable
from vault.index.vectors import Vector

MAX_TOKENS = 256


class Onnx:
    """It takes the mean of the tokens' vectors, as sentence-transformers models are trained to."""

    def __init__(self, name: str, weights: Path, tokenizer: Path) -> None:
        self.name = name
        options = onnxruntime.SessionOptions()
        # It runs behind the console, which must stay quick, and must not be drawn over.
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(tokenizer).compile()
        self("A model of the wrong kind fails here, and not in mid-search.")

    def __call__(self, text: str) -> Vector:
        # One at a time: on a CPU a batch is no faster, and its padding would alter the result.
        tokens = self._tokenizer.encode(
            printable(text), padding=None, truncation=Truncation(MAX_TOKENS)
        )
        given = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        inputs = {name: np.array([given[name]], np.int64) for name in self._inputs}
        (states,) = self._session.run(None, inputs)[0]
        total = np.atleast_2d(states).sum(axis=0)
        vector: Vector = total / (np.linalg.norm(total) or 1)
        return vector
