"""The error that the add-on shows to the artist."""


class AddonError(Exception):
    """Its text says what is wrong, and what to do."""


class DamagedFileError(Exception):
    """A file does not hold what it says that it holds."""
