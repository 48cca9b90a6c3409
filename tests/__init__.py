from pathlib import Path

ROOT = Path(__file__).parents[1]
STORED_FORMATS = ROOT / "tests/formats"
