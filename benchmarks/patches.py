"""Runs the benchmark in `gazebench.patches`. See `--help`."""

from gazebench.patches import main

if __name__ == "__main__":
    main()
