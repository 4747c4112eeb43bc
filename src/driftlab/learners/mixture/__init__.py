"""The project's own learner: several memories, and a mixer that learns how far to trust each."""
