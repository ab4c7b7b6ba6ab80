class UserError(ValueError):
    """A mistake in the caller's input. Its message is one line that names the cause and the fix."""
