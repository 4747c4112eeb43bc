"""The cellular-automata approach to concept drift (Hashemi and others).

The automaton and the two baselines in `retraining` all refit a base learner when its accuracy
drops. They differ in which rows they train it on.
"""
