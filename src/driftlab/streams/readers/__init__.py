"""From files and DataFrames to streams."""
