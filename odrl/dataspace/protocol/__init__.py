"""The protocol itself: states, messages, policies and addresses. It needs no Django set-up."""
