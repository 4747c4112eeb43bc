"""Our algorithms behind the interfaces of scikit-learn and River."""
