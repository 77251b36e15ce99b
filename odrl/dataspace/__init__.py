"""A connector for the Dataspace Protocol 2025-1: the catalogue, and contract negotiation in both roles."""
