"""What `./run benchmark` measures. docs/speed.md has the method and the figures."""
