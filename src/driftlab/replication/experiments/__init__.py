"""Which runs each figure and table needs, from the config. Nothing here writes a file."""
