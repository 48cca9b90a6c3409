"""Everything the product does, with no terminal. docs/architecture.md lists the rooms."""

import os

# onnxruntime and the Hugging Face client each report home unless these are set as they load.
os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
