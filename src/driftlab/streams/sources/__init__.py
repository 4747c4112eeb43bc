"""The catalogue of real data sets, and the ways of getting them."""
