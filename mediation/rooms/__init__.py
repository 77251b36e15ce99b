"""Live rooms, where people and simulated parties talk. `mediation.rooms.api` is what other apps use."""
