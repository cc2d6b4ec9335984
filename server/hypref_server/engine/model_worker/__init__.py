"""Running models in a worker process. torch is never imported anywhere else."""
