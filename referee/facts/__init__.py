"""What a visible database shows about the data that it could hold. Start at `profile`."""
