"""Compiling with numba. Every hook into its private parts is in this package."""
