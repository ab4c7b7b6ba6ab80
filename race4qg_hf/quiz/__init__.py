"""From a passage to a checked quiz, and from a quiz to a file."""
