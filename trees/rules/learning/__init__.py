"""How `RuleClassifier` learns its list: a forest proposes rules, and a local search keeps the best."""
