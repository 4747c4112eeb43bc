"""The learners and detectors behind the interfaces of scikit-learn and River."""
