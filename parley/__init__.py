"""Parley: a platform for negotiation research. Importing this package sets nothing up."""
