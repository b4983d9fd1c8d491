"""The public functions, which `kaiki` exports."""
