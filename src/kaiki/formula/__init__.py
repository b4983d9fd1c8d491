"""Text to expression trees to design columns. Nothing here evaluates text as Python."""
