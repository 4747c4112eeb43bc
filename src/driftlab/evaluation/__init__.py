"""Test-then-train evaluation, its stored results and its metrics."""
