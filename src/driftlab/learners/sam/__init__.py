"""SAM-kNN: nearest neighbours with a short-term and a long-term memory."""
