"""Compilation with numba. All uses of numba's private API are in this package."""
