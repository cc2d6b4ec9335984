"""The sidecar file that holds a draft's annotations."""
