"""Worked calculations: the arithmetic of a real fit, node by node."""
