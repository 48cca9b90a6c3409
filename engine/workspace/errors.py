"""Errors that are the user's to read. The console and the command line show the same words."""

from vault.errors import VaultError
from vault.wording import tr


class UserError(Exception):
    """Says what is wrong and where. `hint` says what to do next."""

    def __init__(self, message: str, *, hint: str) -> None:
        super().__init__(message)
        self.hint = hint


class UsageError(UserError):
    """The request itself is wrong, whatever the state of the vault."""


EXPLAINED = (UserError, VaultError, OSError)


def explain(error: BaseException) -> tuple[str, str]:
    """What went wrong, and what to do about it."""
    if isinstance(error, UserError | VaultError):
        return str(error), error.hint
    if isinstance(error, OSError):
        where = f"{error.filename}: " if error.filename else ""
        said = tr("{sentence}.", sentence=f"{where}{error.strerror or error}")
        return said, tr("Check the free space and the permissions.")
    return (
        tr("An unexpected {error} stopped this.", error=type(error).__name__),
        tr(
            "This is a fault in lifeos-tui. Please report it with worker.log from the state folder."
        ),
    )


def check_format(found: int, known: int, what: object) -> None:
    """Refuse data from a later release, which this one could misread or damage."""
    if found > known:
        raise UserError(
            tr(
                "{what} is in format {found}, and this version reads up to format {known}.",
                what=what,
                found=found,
                known=known,
            ),
            hint=tr("Upgrade lifeos-tui."),
        )
