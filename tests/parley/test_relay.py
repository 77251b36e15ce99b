import uuid

import pytest

from parley.events import relay
from tests.servers import REDIS_URL, wait_for


@pytest.mark.services
@pytest.mark.skipif(not REDIS_URL, reason="Only the stack with PostgreSQL has Redis.")
def test_pushes_come_through_redis_whole_and_in_order(settings):
    settings.REDIS_URL = REDIS_URL
    ours, heard = uuid.uuid4().hex, []
    relay.listen(lambda group, events: group == ours and heard.append(events))
    wait_for(lambda: relay.send(ours, "") or heard)
    sent = [f'["Grüße {number}"]' for number in range(200)]
    for events in sent:
        relay.send(ours, events)
    wait_for(lambda: sent[-1] in heard)
    assert list(filter(None, heard)) == sent
