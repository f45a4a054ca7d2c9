"""Episodes and scores as pure functions: rewards, resets, statistics. Start at `episode`."""
