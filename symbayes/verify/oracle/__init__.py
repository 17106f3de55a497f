"""The same questions answered by numbers. Nothing here knows how the engine reached its answers."""
