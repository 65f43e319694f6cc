"""python -m exactdice"""

import sys

from exactdice.cli import main

sys.exit(main())
