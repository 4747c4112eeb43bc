"""The cellular-automata approach (Hashemi and others) and its two rivals.

All three refit a base learner when its accuracy drops. They differ in the rows that they give it.
"""
