"""Learners that refit a batch classifier on selected rows. The automaton uses the same loop."""
