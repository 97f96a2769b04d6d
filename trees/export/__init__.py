"""A fitted tree as SQL, Python and Graphviz DOT."""
