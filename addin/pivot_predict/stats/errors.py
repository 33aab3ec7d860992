"""What can be wrong with an input. Each message gives the value, the rule and the way out."""


class PivotError(ValueError):
    """An input for which there is no right answer."""


class UnreadableError(PivotError):
    """The wrong type, unreadable text, or a combination that is not supported."""


class DomainError(PivotError):
    """A value outside its range, or readings that the stated noise cannot produce."""


class TooFewError(PivotError):
    """Too few readings, or no scatter among them."""


class NeverError(PivotError):
    """A time is asked for that never comes."""


class MismatchError(PivotError):
    """Parallel ranges of unequal length."""
