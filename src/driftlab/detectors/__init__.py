"""Tests that raise an alarm when a stream changes."""
