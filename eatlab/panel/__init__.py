"""Change over time, imprecise data, and the prediction of scores."""
