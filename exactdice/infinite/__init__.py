"""Laws with no list of states: random walks and branching processes."""
