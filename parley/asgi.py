import os

from channels.routing import ProtocolTypeRouter
from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "parley.settings")
pages = get_asgi_application()

from parley.events.routing import sockets  # noqa: E402 (its models need Django set up)

application = ProtocolTypeRouter({"http": pages, "websocket": sockets})
