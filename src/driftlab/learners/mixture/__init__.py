"""The project's own learner: several experts, and a mixer that learns how to weight them."""
