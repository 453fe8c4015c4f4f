"""The exceptions. Catch `HonestEvalError` to catch them all."""


class HonestEvalError(ValueError):
    """The base of every error that this library raises on purpose."""


class InputError(HonestEvalError):
    """An argument cannot be used. The message gives the cause and the way out."""


class LeakError(HonestEvalError):
    """Rows that are meant to judge a model were also used for a decision."""


class UnknownName(InputError, KeyError):
    """A result holds nothing of that name. It is a `KeyError` too, as a mapping's would be."""

    __str__ = InputError.__str__


class MissingFolder(HonestEvalError, ImportError):
    """A call needs one of the folders that this copy of the library leaves out."""
