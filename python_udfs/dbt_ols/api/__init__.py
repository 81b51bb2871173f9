"""The Python API: data of any kind in, and the verbs as functions and methods."""
