"""The replication of the two papers. It uses the library, and the library never imports it."""
