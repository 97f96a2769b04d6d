"""What every algorithm shares: the table, the tree, the skeleton, routing, impurity and pruning."""
