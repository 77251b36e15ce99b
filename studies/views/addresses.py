from django.http import HttpRequest

from parley.paths import public_origin


def public_url(request: HttpRequest, path: str) -> str:
    """By PARLEY_BASE_URL, or else by the address at which the browser reached the site."""
    return (public_origin() or f"{request.scheme}://{request.get_host()}") + path
