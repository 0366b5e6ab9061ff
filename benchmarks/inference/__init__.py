"""The size, power and coverage of the methods of inference, by simulation."""
