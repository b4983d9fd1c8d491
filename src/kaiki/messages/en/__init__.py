"""English messages, one module an area."""
