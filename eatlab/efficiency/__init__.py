"""Technologies, the measures that run on them, and the estimators FDH and DEA."""
