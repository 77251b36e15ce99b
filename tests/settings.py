from parley.settings import *  # noqa: F403
