"""A scenario as a grid of outcomes. Only `negotiators` imports NegMAS."""
