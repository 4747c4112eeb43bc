"""Learners that refit a batch classifier on chosen rows. The automaton shares their loop."""
