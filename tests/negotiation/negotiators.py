from negmas.sao import ResponseType, SAONegotiator, SAOResponse


class Echo(SAONegotiator):
    """Says all that it has heard, and what it was offered on the first issue."""

    def on_negotiation_start(self, state):
        self.heard = []

    def __call__(self, state, dest=None):
        self.heard.append(state.current_data["text"])
        text = f"{' '.join(self.heard)} {state.current_offer[0]!r}"
        return SAOResponse(ResponseType.REJECT_OFFER, self.ufun.best(), {"text": text})
