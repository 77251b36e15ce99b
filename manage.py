#!/usr/bin/env python
from parley.cli import main

if __name__ == "__main__":
    main()
