"""Several learners on several streams, over several seeds: what is behind `compare`."""
