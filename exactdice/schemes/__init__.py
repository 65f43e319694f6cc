"""Any probability from a fair die: exact sampling of a finite distribution.

`scheme` has the public class. Its rule is `rejection` sampling, or the `tree` of Knuth and Yao.
Both deal equally likely `cases` out to the outcomes. `laws` has the number of throws in a tree, and
`explain` puts a rule into words.
"""

from exactdice.schemes.scheme import METHODS, Scheme

__all__ = ["METHODS", "Scheme"]
