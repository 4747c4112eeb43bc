"""scikit-learn and River, in both directions."""
