"""One module for each kind of rule. Its `main` is the command `driftlab step NAME`."""
