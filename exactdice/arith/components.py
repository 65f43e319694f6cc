"""Strongly connected components, by Tarjan's algorithm.

A depth-first search keeps the nodes whose component is still open on a stack. A node's low link is
the least height on that stack that its subtree reaches. If that is the node's own height, nothing
above it leads further down, so all from it upwards is one component.
"""

from collections.abc import Iterable, Sequence


def components(successors: Sequence[Iterable[int]]) -> list[list[int]]:
    """Return the strongly connected components, so that every edge leads onward in the list.

    The search keeps its own path, so a long one needs no recursion.

    >>> [sorted(component) for component in components([[1], [0, 2], []])]
    [[0, 1], [2]]
    """
    size = len(successors)
    if all(min(targets, default=node) >= node for node, targets in enumerate(successors)):
        return [[node] for node in range(size)]
    done = size + 1
    low = [0] * size  # 0 until visited; then a height on `open_nodes`; at last `done`
    open_nodes: list[int] = []
    found: list[list[int]] = []
    for root in range(size):
        if low[root]:
            continue
        open_nodes.append(root)
        low[root] = 1
        path = [(root, 1, iter(successors[root]))]
        while path:
            node, height, rest = path[-1]
            for target in rest:
                reach = low[target]
                if not reach:
                    open_nodes.append(target)
                    low[target] = len(open_nodes)
                    path.append((target, low[target], iter(successors[target])))
                    break
                if reach < low[node]:
                    low[node] = reach
            else:
                path.pop()
                if low[node] == height:
                    found.append(open_nodes[height - 1 :])
                    del open_nodes[height - 1 :]
                    for member in found[-1]:
                        low[member] = done
                else:
                    parent = path[-1][0]
                    low[parent] = min(low[parent], low[node])
    found.reverse()
    return found
