import os

import django
from channels.routing import ProtocolTypeRouter

from parley.guards import limit_bodies, same_origin_only
from parley.static_files import remember_files

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "parley.settings")
django.setup(set_prefix=False)

# Their models need Django set up.
from parley.events.routing import sockets  # noqa: E402
from parley.pages import PooledHandler  # noqa: E402

pages = PooledHandler()
application = ProtocolTypeRouter(
    {"http": limit_bodies(remember_files(pages)), "websocket": same_origin_only(sockets)}
)
