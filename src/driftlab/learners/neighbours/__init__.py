"""Nearest-neighbour search, and the learners that are built directly on it."""
