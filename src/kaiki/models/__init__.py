"""Tables in, frozen records out."""
