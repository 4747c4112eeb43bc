"""Stream learners. They share the contract in `base` and are named in `registry`."""
