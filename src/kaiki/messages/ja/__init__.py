"""Japanese messages, one module an area."""
