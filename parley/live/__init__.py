"""What desks, rooms and lobbies share: absence, notices, flags and erasure."""
