"""The opt-in schedule: its entry in the system's scheduler, how it stands, and its alerts."""

from typing import Literal

MINUTES = 15  # between runs


Kind = Literal["systemd", "launchd", "cron"]
