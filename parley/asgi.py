import os

from channels.routing import ProtocolTypeRouter
from django.core.asgi import get_asgi_application

from parley.guards import limit_bodies, same_origin_only

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "parley.settings")
pages = get_asgi_application()

from parley.events.routing import sockets  # noqa: E402 (its models need Django set up)

application = ProtocolTypeRouter({"http": limit_bodies(pages), "websocket": same_origin_only(sockets)})
