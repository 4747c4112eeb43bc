"""Plumbing that every layer uses: arrays, errors, atomic writes, locks and hashes of code."""
