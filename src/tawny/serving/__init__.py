"""The HTTP server of `tawny serve`. It needs the `serve` extra."""
