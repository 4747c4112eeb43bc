"""What the Snakemake rules plan and execute."""
