"""The adapter for other people's models, and the workarounds for scikit-multilearn."""
