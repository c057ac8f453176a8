"""What daphne serves."""

import os

from channels.routing import ProtocolTypeRouter
from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "runfix_web.settings")
_pages = get_asgi_application()

from runfix_web.console.sockets import sockets  # noqa: E402  Models load only once Django is set up.

application = ProtocolTypeRouter({"http": _pages, "websocket": sockets})
