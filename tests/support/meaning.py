"""A sentence model small enough to build in a test. Words of one topic share a direction."""

import pytest

try:
    import numpy as np
    import onnx
    from onnx import TensorProto, helper, numpy_helper
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
except ModuleNotFoundError:
    pytest.skip("onnxruntime has no build for this Python", allow_module_level=True)

TOPICS = (("dog", "puppy", "hound"), ("money", "savings", "cash"), ("oven", "stove"))


def tiny_model(folder):
    words = ["[UNK]", *(word for topic in TOPICS for word in topic)]
    table = np.array([[word in topic for topic in TOPICS] for word in words], np.float32)
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["states"])],
        "tiny",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, None])],
        [helper.make_tensor_value_info("states", TensorProto.FLOAT, [1, None, len(TOPICS)])],
        [numpy_helper.from_array(table, "table")],
    )
    folder.mkdir(parents=True)
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    onnx.save(model, folder / "model.onnx")
    tokenizer = Tokenizer(models.WordLevel({it: n for n, it in enumerate(words)}, "[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.save(folder / "tokenizer.json")
    return folder
