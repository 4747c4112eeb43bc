"""What the notebooks use to read results and to write figures and tables."""
