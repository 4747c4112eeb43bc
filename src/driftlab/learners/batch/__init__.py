"""Classifiers that are fitted from scratch on a set of rows: the base learners of `automata`."""
