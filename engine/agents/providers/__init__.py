"""Talking to models. The SDKs are slow to import, so only `connect` loads them, on demand."""
