"""SyncStream (Shao, Ahmadi and Kramer, KDD 2014). Equation numbers are those of the paper."""
