"""Several learners on several streams, over several seeds, and the stored runs of each."""
