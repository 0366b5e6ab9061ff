import sys

from eatlab.cli import main

sys.exit(main())
