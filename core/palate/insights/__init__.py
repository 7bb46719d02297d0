"""What fitted models say, as labelled tables that people can read."""
