"""Batch classifiers, fitted from scratch: the base learners of `automata` and `retraining`."""
