"""Turns of roll, keep and roll again, without a node for each keep.

Five d6s have 252 hands and 462 keeps. As choices and rolls, one turn of three rolls would be some
11,000 moves. But every turn with those dice has the same hands and keeps, and only the worth of the
last hand depends on the state. So the hands and keeps are listed once, and a turn is a few sums and
maxima over them. Read the modules in this order.

| Module | Its job |
|---|---|
| `keeps` | The hands and keeps of some dice, and the ways from one to another |
| `model` | A game in which some rolls are turns, and the numbers of their positions |
| `values` | The value of many turns at once, from the worth of their moves |
| `batches` | Which turns go together, and which are equal |
| `induction` | A game without cycles, by backward induction: exactly, or rounded |
| `unfolding` | Any other game, as ordinary choices and rolls |
| `following` | The chance of each move of a turn, under a policy |
"""
