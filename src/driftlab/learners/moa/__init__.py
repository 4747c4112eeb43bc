"""Learners that predict what their namesakes in MOA predict, row for row.

Written from a description of their behaviour. The order of floating-point operations is part of
that behaviour: a last bit can move a split by one row, and all later predictions with it.
"""
