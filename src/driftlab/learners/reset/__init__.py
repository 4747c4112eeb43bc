"""A learner that is replaced when a drift detector raises an alarm."""
