"""Runs the benchmark in `gazebench.grid`. See `--help`."""

from gazebench.grid import main

if __name__ == "__main__":
    main()
