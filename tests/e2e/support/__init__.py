"""What the end-to-end tests and the benchmarks share. It needs only the standard library."""
