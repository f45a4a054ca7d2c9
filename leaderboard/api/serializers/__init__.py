"""The JSON shapes of the API's replies. `leaderboard.api.bodies` has those of its requests."""
