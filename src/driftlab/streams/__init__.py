"""Streams: their schema, files, catalogue, retrieval and generators."""
