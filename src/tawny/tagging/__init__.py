"""Using a trained model: the Python API and what stands behind it."""
