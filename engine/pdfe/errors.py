"""The exceptions that the page and the command line show as one sentence."""


class InputError(ValueError):
    """The user's data or settings cannot be used. The message names the cause and the remedy."""


class Cancelled(Exception):
    """The work was stopped through `pdfe.work.watch`."""


class SeveralTables(InputError):
    """A file holds several tables, and none was chosen. `names` lists the choices."""

    def __init__(self, message: str, names: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.names = names


class NoTable(InputError):
    """A file is no table, or its table has no rows. In a folder such a file is passed over."""


class InputWarning(UserWarning):
    """The data can be used, but the user should know something about them."""
