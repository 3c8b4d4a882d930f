"""What Freshet raises, and what it warns of."""


class Error(RuntimeError):
    """Bad data in a source, failed input or output, or a failed analysis."""


class UsageError(Error, ValueError):
    """A wrong option or argument. The call has had no effect."""


class Notice(UserWarning):
    """The run goes on past something that you should know of."""
