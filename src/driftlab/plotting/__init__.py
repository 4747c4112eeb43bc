"""The style of figures, and tables and pages, for `compare` and the replication alike."""
