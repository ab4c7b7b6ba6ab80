import sys

from race4qg_hf.cli import main

sys.exit(main())
