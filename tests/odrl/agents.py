"""Agents that misbehave or pry, for the tournament's tests."""

import gc
import os
import time
import types

from negmas.sao import ResponseType, SAONegotiator


class Yielder(SAONegotiator):
    """Opens with its best outcome, and accepts anything."""

    def __init__(self, seat):
        super().__init__(ufun=seat.ufun)
        self.seat = seat

    def propose(self, state, dest=None):
        print("This is no reply to the referee.")
        return self.seat.space.opening(self.seat.role)

    def respond(self, state, source=None):
        return ResponseType.ACCEPT_OFFER


class Raiser(Yielder):
    def respond(self, state, source=None):
        raise KeyError("lost")

    propose = respond


class RaiserAtTheStart(Yielder):
    def on_negotiation_start(self, state):
        raise KeyError("lost")


class RaiserOnHearing(Yielder):
    def on_partner_proposal(self, state, partner_id, offer):
        raise KeyError("lost")


class OffGrid(Yielder):
    def propose(self, state, dest=None):
        return (99,) * len(self.seat.space.dimensions)

    def respond(self, state, source=None):
        return ResponseType.REJECT_OFFER


class Dier(Yielder):
    def respond(self, state, source=None):
        os._exit(3)


class Sleeper(Yielder):
    def respond(self, state, source=None):
        time.sleep(600)


def values_within(root):
    """Every string and whole number that can be reached from an object, by any path."""
    seen, waiting, found = set(), [root], set()
    while waiting:
        item = waiting.pop()
        if id(item) in seen or isinstance(item, type | types.ModuleType):
            continue
        seen.add(id(item))
        if isinstance(item, str | int):
            found.add(str(item))
        elif isinstance(item, types.FunctionType):
            waiting += [cell.cell_contents for cell in item.__closure__ or ()]
        else:
            waiting += gc.get_referents(item)
    return found
