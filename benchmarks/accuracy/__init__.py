"""Mean squared error against a known frontier. Run: python -m benchmarks.accuracy"""
