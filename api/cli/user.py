"""Who gives a command, for the audit trail."""

import getpass
import os


def user_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container may run under an id that has no account.
        return f"uid {os.getuid()}"
