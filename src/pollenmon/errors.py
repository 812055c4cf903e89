"""The errors that a user can mend. Each message is one line that names the cause."""


class PollenmonError(Exception):
    """The root: the command line prints these without a traceback."""


class InputError(PollenmonError, ValueError):
    """A file, an argument or a request that cannot be used as it is."""


class NotFoundError(InputError):
    """Something that was asked for by name or id does not exist."""


class ConflictError(PollenmonError):
    """A request that the station's present state does not allow."""


class ConfigurationError(PollenmonError):
    """A setting that is missing, unknown or out of range."""


class MissingExtraError(PollenmonError):
    """An optional dependency is not installed."""
