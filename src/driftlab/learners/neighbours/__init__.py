"""The search for nearest neighbours, and the learners that consist of little else."""
