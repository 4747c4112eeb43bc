"""Learners that make the same predictions as their namesakes in MOA, row for row.

They were written from a description of MOA's behaviour. The order of floating-point operations
matters: a change in the last bit can move a split by one row, and all later predictions with it.
"""
