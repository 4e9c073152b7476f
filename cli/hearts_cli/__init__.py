"""The `hearts` command. It parses, calls and prints; the logic is in the other packages."""
