"""The faults that a user can mend."""


class InputError(ValueError):
    """A fault in a file or a setting. The message names the place, the cause and a remedy."""
