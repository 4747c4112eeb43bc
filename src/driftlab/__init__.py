"""A replication of two papers on classifying data streams under concept drift.

The command line is the public interface. The modules of this package are internal.
"""
