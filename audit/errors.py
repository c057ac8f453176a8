"""Errors that are a person's to read. Anything else that is raised is a bug in RunFix."""


class UserError(Exception):
    """A request that can't be carried out. The message names the cause and the next step."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class NotAllowed(UserError):
    """The actor, or the server's policy, does not permit the request."""
