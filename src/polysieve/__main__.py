import sys

from polysieve.cli import main

sys.exit(main())
