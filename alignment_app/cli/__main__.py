import sys

from alignment_app.cli import main

sys.exit(main())
