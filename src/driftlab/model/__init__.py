"""A model: a learner with its encoding and its pending labels. How one is named, and saved."""
