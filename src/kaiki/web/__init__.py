"""The local page of `kaiki serve`. It calls the library and shows its Documents and Figures."""
