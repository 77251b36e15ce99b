from channels.auth import AuthMiddlewareStack
from channels.generic.websocket import AsyncWebsocketConsumer
from channels.routing import URLRouter
from channels.security.websocket import AllowedHostsOriginValidator
from channels.sessions import CookieMiddleware
from django.conf import settings
from django.urls import path, re_path

from parley.events.consumers import GuestConsumer, WatcherConsumer

ROOT = f"{settings.SUB_PATH}/"[1:]


class NoSuchSocket(AsyncWebsocketConsumer):
    async def connect(self) -> None:
        await self.close()


sockets = AllowedHostsOriginValidator(
    URLRouter(
        [
            path(f"{ROOT}ws/streams/<uuid:stream_id>/", CookieMiddleware(GuestConsumer.as_asgi())),
            path(f"{ROOT}ws/watch/<uuid:stream_id>/", AuthMiddlewareStack(WatcherConsumer.as_asgi())),
            re_path("", NoSuchSocket.as_asgi()),
        ]
    )
)
