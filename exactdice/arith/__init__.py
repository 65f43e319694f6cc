"""Kernels that know nothing of dice."""
