"""The record of a conversation, its file, and real transcripts read into it."""
