"""Django loads here, and only once a command needs it, so `--help` is quick.

Commands therefore import what needs the models after they have called `open_session`.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from audit.actors import Actor


def open_session() -> "Actor":
    from runfix_web.server.startup import open_home

    open_home()
    from audit.actors import Actor, first_user

    return Actor(first_user(), "cli")
