"""The error that the add-on shows to the artist."""


class AddonError(Exception):
    """Its text says what is wrong, and what to do."""
