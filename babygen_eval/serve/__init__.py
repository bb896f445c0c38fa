"""The reward over HTTP, for trainers whose libraries cannot share an environment with ours."""
