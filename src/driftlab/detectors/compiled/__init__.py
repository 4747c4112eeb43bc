"""Detectors that watch one number at a time, and that a compiled learner can call."""
